package revision

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACleanWorkingTreeEqualsItsCopy(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	for name, c := range map[string]struct {
		attributes string
		config     []string
	}{
		"autocrlf":   {"", []string{"core.autocrlf=true"}},
		"input":      {"", []string{"core.autocrlf=input"}},
		"eol":        {"*.env eol=crlf", nil},
		"core.eol":   {"* text=auto", []string{"core.eol=crlf"}},
		"not text":   {"*.env -text", []string{"core.autocrlf=true"}},
		"ident":      {"*.env ident", nil},
		"filter":     {"a.env filter=rot", []string{"filter.rot.smudge=tr a-z n-za-m", "filter.rot.clean=tr a-z n-za-m"}},
		"plain link": {"", []string{"core.symlinks=false"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			require.NoError(t, os.Symlink("a.env", f.at("link").dir))
			f.commit(files{"a.env": "a=1\nb=$Id$\n", "dos.env": "a=1\r\nb=2\n", "binary": "\x00\n"})
			f.write(files{".gitattributes": c.attributes})
			f.git("add", ".gitattributes")
			f.git("commit", "-m", "Add attributes")
			var flags []string
			for _, setting := range c.config {
				flags = append(flags, "--config", setting)
			}
			clone := f.clone(flags...)
			assert.Equal(t, read(t, clone.dir), read(t, clone.open("HEAD").Dir))
		})
	}
}

func TestLineEndsFollowTheWorkingFile(t *testing.T) {
	f := newFixture(t)
	want := files{".gitattributes": "*.env eol=crlf\n", "unix.env": "a\n", "mixed.env": "a\r\nb\n", "edited.env": "a\r\n", "moved.env": "a\r\n", "plain": "a\n"}
	f.commit(want)
	f.git("mv", "moved.env", "new.env")
	f.write(files{"edited.env": "b\r\n", "plain": "a\r\n"})
	assert.Equal(t, want, read(t, f.open("HEAD").Dir))
}

func TestAChangedFilteredFileIsAsStored(t *testing.T) {
	f := newFixture(t)
	f.git("config", "filter.upper.clean", "tr a-z A-Z")
	f.commit(files{".gitattributes": "*.env filter=upper\n", "same.env": "a", "committed.env": "b", "edited.env": "c"})
	f.commit(files{"committed.env": "x"})
	f.write(files{"edited.env": "longer"})
	assert.Subset(t, read(t, f.open("HEAD~").Dir), files{"same.env": "a", "committed.env": "B", "edited.env": "C"})
}

func TestSparseCheckout(t *testing.T) {
	f := newFixture(t)
	f.commit(files{"top": "1", "apps/in/a": "2", "apps/in/gone": "3", "apps/out/a": "4", "apps/out/gone": "5"})
	f.git("rm", "apps/in/gone", "apps/out/gone")
	f.commit(nil)
	for _, index := range []string{"--sparse-index", "--no-sparse-index"} {
		f.git("sparse-checkout", "set", "--cone", index, "apps/in")
		assert.Equal(t, files{"top": "1", "apps/in/a": "2", "apps/in/gone": "3"}, read(t, f.open("HEAD~").Dir))
	}
	clone := f.clone("--sparse", "--filter=blob:none")
	assert.Equal(t, files{"top": "1"}, read(t, clone.open("HEAD").Dir))
}

func TestSubmodules(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	f := newFixture(t)
	f.git("init", "../library")
	library := f.at("../library")
	library.commit(files{"base.yaml": "old"})
	f.git("submodule", "add", "file://"+library.dir, "vendor/library")
	f.commit(nil)
	library.commit(files{"base.yaml": "new"})
	f.at("vendor/library").git("pull")
	f.commit(nil)
	assert.Equal(t, "old", read(t, f.open("HEAD~").Dir)["vendor/library/base.yaml"])

	empty := filepath.Join(f.clone().open("HEAD~").Dir, "vendor/library")
	assert.Empty(t, read(t, empty))

	clone := f.clone("--recurse-submodules", "--shallow-submodules")
	clone.follow(clone.refuses("HEAD~", "the submodule vendor/library lacks the commit"))
	assert.Equal(t, "old", read(t, clone.open("HEAD~").Dir)["vendor/library/base.yaml"])
}

func TestAHostileTreeStaysInside(t *testing.T) {
	f := newFixture(t)
	f.commit(nil)
	outside := t.TempDir()
	blob := func(text string) string { return f.run(text, "git", "hash-object", "-w", "--stdin") }
	tree := func(entries ...string) string { return f.run(strings.Join(entries, "\n")+"\n", "git", "mktree") }
	commit := func(entries ...string) string { return f.git("commit-tree", "-m", "Odd", tree(entries...)) }
	file, link := "100644 blob "+blob("x")+"\t", "120000 blob "+blob(outside)+"\t"
	folder := "040000 tree " + tree(file+"config", link+"link") + "\t"

	for _, name := range []string{"..", ".", ".git", ".GIT", ".git. "} {
		f.refuses(commit(folder+name), "invalid path")
	}
	assert.Equal(t, files{"a/config": "x", "a/link": "-> " + outside}, read(t, f.open(commit(link+"a", folder+"a")).Dir))
	f.open(commit(link+"A", folder+"a", file+"b", file+"b", file+"B"))
	f.refuses(commit("100644 blob "+blob("x")+"\t"+strings.Repeat("n", 5000)), "cannot be copied")
	assert.Empty(t, read(t, outside))
}

func TestLargeBlobsStayOutOfMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("hashes a large file")
	}
	f := newFixture(t)
	f.write(files{"huge": "", "large": "", "z": "after"})
	sizes := map[string]int64{"huge": maxFile + 1, "large": maxConverted + 1}
	for name, size := range sizes {
		require.NoError(t, os.Truncate(f.at(name).dir, size))
	}
	f.commit(files{".gitattributes": "* text=auto"})

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	checkout := f.open("HEAD")
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20))
	sizes["z"] = 5
	for name, size := range sizes {
		info, err := os.Stat(filepath.Join(checkout.Dir, name))
		require.NoError(t, err)
		assert.Equal(t, size, info.Size())
	}
}
