// A result's summary is cut from its fetched page, and a browser will not fetch a local file.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

// On the search page, put the glossary's definition of the query above the other results.
addEventListener("load", () => {
  const results = document.querySelector("#search-results ul.search");
  if (!results || !window.GLOSSARY) return;

  // Case, punctuation, plurals and American spellings make no difference.
  const plain = (text) =>
    text.toLowerCase().replace(/s\b|[^\p{L}\p{N}]/gu, "").replace(/z/g, "s").replace(/ll/g, "l");
  const query = plain(new URLSearchParams(location.search).get("q"));
  const named = GLOSSARY.filter((entry) => plain(entry.term) === query);
  const spelt = GLOSSARY.filter((entry) => entry.others.map(plain).includes(query));

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  results.prepend(
    ...[...new Set([...named, ...spelt])].map(({ term, text, url }) => {
      const item = make("li", { className: "definition" });
      item.append(make("a", { href: url, textContent: term }), make("p", { textContent: text }));
      return item;
    }),
  );
});
