package tools

func init() {
	on(`^\s*\[-\] (.+?)(?: [\d.]+m?s(?: \(.*\))?)?$`, func(l *log, at int, m []string) {
		to := l.until(at, begins("[+]", "[-]", "[!]", "Describing ", "Context ", "Tests completed"))
		if l.first(at, to, holds(".ps1")) >= 0 || l.last(at-reach, at, begins("Describing ")) >= 0 {
			l.failed(m[1], at, min(to, l.paragraph(at)))
		}
	})
}
