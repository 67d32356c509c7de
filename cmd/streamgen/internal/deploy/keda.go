package deploy

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/templates"
)

var (
	// soleVariable matches ${VAR} or ${VAR:-default}, where the default may hold references but none within those.
	soleVariable = regexp.MustCompile(`^\$\{([A-Za-z_]\w*)(:-([^{}]|\{[^{}]*\})*)?\}$`)
	// mechanisms and switches have KEDA's words for the spec's.
	mechanisms = map[string]string{"plain": "plaintext", "scram-sha-256": "scram_sha256", "scram-sha-512": "scram_sha512"}
	switches   = map[string]string{"true": "enable", "false": "disable"}
)

func isLiteral(value string) bool { return !strings.Contains(value, "${") }

// A scaler tells KEDA how to reach one source's consumer group.
type scaler struct {
	source   string
	values   config.Values
	metadata map[string]string
	login    map[string]string // the Secret's keys, by parameter
	keys     []string          // all that KEDA reads there
}

// addTriggers adds one for each topic of events. A table's lag says little about the work to be done, unless there is nothing else.
func (p *plan) addTriggers(job *spec.Job) {
	sources := slices.DeleteFunc(slices.Clone(job.Sources), func(s *spec.Source) bool { return s.Table != nil })
	if len(sources) == 0 {
		sources = job.Sources
	}
	var keys []string
	for i, source := range sources {
		s := scaler{source: source.Name.Value, values: job.Values(), metadata: map[string]string{}, login: map[string]string{}}
		s.place("bootstrapServers", s.value("brokers"))
		s.place("consumerGroup", cmp.Or(s.value("group"), job.Name.Value))
		s.secure()
		var login string
		if len(s.login) > 0 {
			login = fmt.Sprint(p.Name, "-", i)
			p.Cluster.Logins = append(p.Cluster.Logins, templates.Login{Name: login, Keys: s.login})
		}
		for _, topic := range s.topics() {
			t := templates.Trigger{Metadata: maps.Clone(s.metadata), Login: login}
			if topic != "" {
				t.Metadata["topic"] = topic
			}
			p.Cluster.Triggers = append(p.Cluster.Triggers, t)
		}
		keys = append(keys, s.keys...)
	}
	for _, key := range keys {
		p.addVariable(key, false)
	}
	if slices.Sort(keys); len(keys) > 0 {
		p.notes = append(p.notes, "KEDA needs these keys in the Secret, even those with a default: "+strings.Join(slices.Compact(keys), ", ")+". See docs/deploy.md.")
	}
}

func (s *scaler) path(key string) string { return "sources." + s.source + ".kafka." + key }

func (s *scaler) value(key string) string { return s.values[s.path(key)] }

// topics is one empty name if they are known only at run time. KEDA then takes all that the group has offsets for.
func (s *scaler) topics() []string {
	if topics := s.value("topic"); isLiteral(topics) {
		return strings.FieldsFunc(topics, func(c rune) bool { return c == ',' || c == ' ' })
	}
	return []string{""}
}

func (s *scaler) place(parameter, value string) {
	if isLiteral(value) {
		s.metadata[parameter] = strings.ReplaceAll(value, ", ", ",")
	} else {
		s.metadata[parameter+"FromEnv"] = s.key(parameter, value)
	}
}

// secure never writes a login out, even if the spec does.
func (s *scaler) secure() {
	if mechanism := s.value("sasl.mechanism"); mechanism != "" {
		s.choose("sasl", mechanisms[mechanism])
		for _, parameter := range []string{"username", "password"} {
			s.login[parameter] = s.key(parameter, s.value("sasl."+parameter))
		}
	}
	enabled := s.value("tls.enabled")
	isTLS := func(path string) bool { return strings.HasPrefix(path, s.path("tls")) }
	if enabled == "false" || !slices.ContainsFunc(slices.Collect(maps.Keys(s.values)), isTLS) {
		return
	}
	s.choose("tls", switches[cmp.Or(enabled, "true")])
	for _, parameter := range []string{"ca", "cert", "key"} {
		if s.value("tls."+parameter) != "" { // a path, where KEDA takes the text
			s.login[parameter] = s.key(parameter, "")
		}
	}
}

// choose takes an empty word for one that is known only at run time.
func (s *scaler) choose(parameter, word string) {
	if word == "" {
		s.login[parameter] = s.key(parameter, "")
	} else {
		s.metadata[parameter] = word
	}
}

// key returns the Secret's key for a parameter: the variable that is all of its value, or else one just for KEDA.
func (s *scaler) key(parameter, value string) string {
	key := strings.ToUpper("KEDA_" + s.source + "_" + parameter)
	if m := soleVariable.FindStringSubmatch(value); m != nil {
		key = m[1]
	}
	s.keys = append(s.keys, key)
	return key
}
