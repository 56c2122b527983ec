package console

import (
	"go/constant"
	"go/types"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// phrasesInUse finds every constant of type phrase, every value of an enum that the code touches, and every phrase in a template.
func phrasesInUse(t *testing.T) []phrase {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo}, ".")
	require.NoError(t, err)
	require.Empty(t, loaded[0].Errors)
	used, enums := map[phrase]bool{}, map[*types.Named]bool{}
	for _, expression := range loaded[0].TypesInfo.Types {
		kind, named := expression.Type.(*types.Named)
		switch {
		case !named || kind.Obj().Pkg() == nil:
		case kind.Obj().Name() == "phrase" && expression.Value != nil:
			used[phrase(constant.StringVal(expression.Value))] = true
		case kind.Obj().Pkg().Name() == "entrepotv1" && kind.Underlying() == types.Typ[types.Int32]:
			enums[kind] = true
		}
	}
	for enum := range enums {
		scope := enum.Obj().Pkg().Scope()
		for _, name := range scope.Names() {
			if value, is := scope.Lookup(name).(*types.Const); is && value.Type() == enum {
				_, word, _ := strings.Cut(name, "_")
				used[wordFor(word)] = true
			}
		}
	}
	names, err := fs.Glob(files, "templates/*.html")
	require.NoError(t, err)
	for _, name := range names {
		text, err := files.ReadFile(name)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`\bt "([^"]+)"`).FindAllSubmatch(text, -1) {
			used[phrase(match[1])] = true
		}
	}
	delete(used, "")
	return slices.Sorted(maps.Keys(used))
}

func TestEveryPhraseIsTranslatedAndEveryTranslationIsUsed(t *testing.T) {
	t.Parallel()
	translations, verbs := readMessages(), regexp.MustCompile(`%[.\d]*[a-z]`)
	var missing []string
	for _, english := range phrasesInUse(t) {
		if chinese := translations[english]; chinese == "" {
			missing = append(missing, string(english))
		} else {
			require.Equal(t, verbs.FindAllString(string(english), -1), verbs.FindAllString(chinese, -1), "the verbs of %q", english)
		}
		delete(translations, english)
	}
	if len(missing) > 0 {
		t.Errorf("messages.tsv lacks:\n%s", strings.Join(missing, "\n"))
	}
	require.Empty(t, translations, "messages.tsv has phrases that nothing uses")
}
