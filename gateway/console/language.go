package console

import (
	"cmp"
	"html/template"
	"net/http"
	"strings"

	languages "golang.org/x/text/language"
	"golang.org/x/text/message"
)

// phrase is English text that messages.tsv translates. A test finds every constant of this type there.
type phrase string

// language is one that the console speaks.
type language struct {
	tag          string
	translations map[phrase]string
	templates    *template.Template
}

var (
	spoken  = []language{newLanguage("en", nil), newLanguage("zh-Hans", readMessages())}
	matcher = languages.NewMatcher([]languages.Tag{languages.English, languages.SimplifiedChinese})
	// Both languages group digits in threes.
	printer = message.NewPrinter(languages.English)
)

func readMessages() map[phrase]string {
	text, _ := files.ReadFile("messages.tsv")
	translations := map[phrase]string{}
	for line := range strings.Lines(string(text)) {
		english, chinese, _ := strings.Cut(strings.TrimSpace(line), "\t")
		translations[phrase(english)] = chinese
	}
	return translations
}

func newLanguage(tag string, translations map[phrase]string) language {
	l := language{tag: tag, translations: translations}
	l.templates = template.Must(template.New("").Funcs(template.FuncMap{
		"t": l.translate, "asset": func(name string) string { return Prefix + "assets/" + name + "?" + assetTag },
	}).ParseFS(files, "templates/*.html"))
	return l
}

func languageOf(r *http.Request) language {
	_, i := languages.MatchStrings(matcher, cookie(r, languageCookie), r.Header.Get("Accept-Language"))
	return spoken[i]
}

func (l language) translate(p phrase) string { return cmp.Or(l.translations[p], string(p)) }

// say translates a phrase and fills in its verbs.
func (l language) say(p phrase, values ...any) string {
	return printer.Sprintf(l.translate(p), values...)
}

// wordFor is the phrase for an enum's value: IN_TRANSIT reads "In transit".
func wordFor(name string) phrase {
	if name == "" || strings.HasSuffix(name, "UNSPECIFIED") {
		return ""
	}
	return phrase(name[:1] + strings.ToLower(strings.ReplaceAll(name[1:], "_", " ")))
}
