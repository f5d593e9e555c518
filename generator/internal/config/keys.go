package config

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// Key is one key of a Config.
type Key struct {
	// Name is dotted: jobs.salt.
	Name, Help string
	// Value points into the Config: a *string, *bool or *[]string.
	Value any
}

// Keys returns the keys of a Config, in the order of its fields.
func Keys(c *Config) []Key { return keysOf(reflect.ValueOf(c).Elem(), "") }

func keysOf(fields reflect.Value, prefix string) []Key {
	var keys []Key
	for field, value := range fields.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if value.Kind() == reflect.Struct {
			keys = append(keys, keysOf(value, name+".")...)
		} else {
			keys = append(keys, Key{Name: prefix + name, Help: field.Tag.Get("help"), Value: value.Addr().Interface()})
		}
	}
	return keys
}

// Flag returns the key's name as a flag: jobs-keep-old.
func (k Key) Flag() string {
	var flag strings.Builder
	for _, r := range strings.ReplaceAll(k.Name, ".", "-") {
		if unicode.IsUpper(r) {
			flag.WriteByte('-')
		}
		flag.WriteRune(unicode.ToLower(r))
	}
	return flag.String()
}

// Overrides is the part of a config that an object or the flags set.
type Overrides struct {
	Config
	// Keys has the names of the keys that are set.
	Keys []string
	// Repository is set only by a Pregen.
	Repository Repository
}

// Override sets the overridden keys. Allowed codes add up.
func (c *Config) Override(o Overrides) {
	o.Allow = slices.Concat(o.Allow, c.Allow)
	own := Keys(c)
	for i, key := range Keys(&o.Config) {
		if slices.Contains(o.Keys, key.Name) {
			reflect.ValueOf(own[i].Value).Elem().Set(reflect.ValueOf(key.Value).Elem())
		}
	}
}
