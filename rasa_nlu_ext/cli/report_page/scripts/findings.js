// The checker's findings, with file and line.

// The checker cuts what it quotes to 80 characters.
const QUOTED = /(?<=(?:^|[\s(])')(.{1,80}?)(?='[,.:;?)]*(?:\s|$))/su;

/** A message in which each quotation has its own direction. */
const sentence = (message) => message.split(QUOTED).map((part, index) => (index % 2 ? isolated(part) : visible(part)));

function badge({ severity, rule }) {
  return element("span", { className: `badge ${severity}`, title: findings.rules[rule] }, `${severity}: ${rule}`);
}

function findingItem(finding) {
  const { message, excerpt, related } = finding;
  const evidenceItem = (evidence) => element("div", {}, place(evidence.place), " ", sentence(evidence.message));
  return item(
    about(badge(finding), place(finding.place)),
    element("div", {}, sentence(message)),
    excerpt && element("pre", {}, isolated(excerpt)),
    related.length && folded(count(related.length, "related place"), related, evidenceItem),
  );
}

function startFindings() {
  const ruleChoice = byId("finding-rule");
  const byRule = grouped(findings.items, ({ rule }) => rule);
  const haystackOf = new Map(
    findings.items.map((finding) => {
      const { severity, rule, excerpt, related } = finding;
      const told = [finding, ...related].map((evidence) => `${evidence.place} ${evidence.message}`);
      return [finding, searchable([severity, rule, excerpt, ...told].join("\n"))];
    }),
  );
  ruleChoice.append(...[...byRule].map(([rule, own]) => option(rule, `${rule} (${amount(own.length)})`)));
  ruleChoice.onchange = onSearch("finding-search", (isMatch) => {
    const sought = (byRule.get(ruleChoice.value) ?? findings.items).filter((found) => isMatch(haystackOf.get(found)));
    fill(byId("finding-list"), sought.length ? paged(sought, findingItem) : hint("Nothing matches."));
  });
}
