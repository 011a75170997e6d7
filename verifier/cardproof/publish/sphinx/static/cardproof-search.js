// Searches the passages that sphinx/search.py lists. It fetches nothing, so it works from a disk too.
"use strict";

(() => {
  const { passages, isWholeSite } = CARDPROOF_PASSAGES;
  const AT_A_TIME = 25;
  // In letters: an excerpt, and how much of it may come before the first match.
  const EXCERPT = 220;
  const LEAD_IN = 70;
  // A shorter word is looked for whole, and not as the start of others.
  const SHORTEST_PREFIX = 4;
  // Letters that Unicode does not part into a plain one and an accent.
  const PLAIN = { ł: "l", ø: "o", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
  // Scripts that put no space between words are matched sign by sign.
  const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}♠♥♦♣]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+/gu;

  // Sphinx's own, for the language of the site.
  const stemmer = typeof Stemmer === "undefined" ? { stemWord: (word) => word } : new Stemmer();
  const common = typeof stopwords === "undefined" ? new Set() : new Set(stopwords);
  const forms = new Map();

  function formsOf(word) {
    if (!forms.has(word)) {
      const bare = word.toLowerCase().normalize("NFKD").replace(/\p{Diacritic}/gu, "");
      const plain = bare.replace(/./gu, (letter) => PLAIN[letter] ?? letter) || word;
      forms.set(word, { plain, stem: stemmer.stemWord(plain) });
    }
    return forms.get(word);
  }

  function wordsOf(text) {
    return [...text.matchAll(WORD)].map((m) => ({ ...formsOf(m[0]), start: m.index, end: m.index + m[0].length }));
  }

  function fits(word, term) {
    return word.stem === term.stem || (term.plain.length >= SHORTEST_PREFIX && word.plain.startsWith(term.plain));
  }

  const has = (words, term) => words.some((word) => fits(word, term));

  // The words at which all the terms follow one another.
  function phrases(words, terms) {
    return words.filter((_, at) => terms.every((term, step) => words[at + step] && fits(words[at + step], term)));
  }

  // What to sort by, least first. Undefined unless each term is in the passage or in the name of its game.
  function standing(passage, typed, terms) {
    const [title, text, place] = [passage.title, passage.text, passage.place].map(wordsOf);
    const own = terms.filter((term) => has(title, term) || has(text, term));
    if (!own.length || !terms.every((term) => own.includes(term) || has(place, term))) return undefined;
    const namesPage = passage.names.map(wordsOf).some((name) => name.length === typed.length && phrases(name, typed).length);
    const phrase = own.length === terms.length ? typed : own;
    const [inTitle, inText] = [phrases(title, phrase).length, phrases(text, phrase).length];
    const titleShare = own.filter((term) => has(title, term)).length / Math.max(title.length, own.length);
    return [namesPage ? -1 : passage.rank, inTitle + inText ? 0 : 1, passage.isOptional ? 1 : 0, -titleShare, -inText];
  }

  function marked(text, terms) {
    const pieces = [];
    let done = 0;
    for (const { start, end } of wordsOf(text).filter((word) => terms.some((term) => fits(word, term)))) {
      pieces.push(text.slice(done, start), make("mark", "", text.slice(start, end)));
      done = end;
    }
    return [...pieces, text.slice(done)];
  }

  function excerpt(text, typed, terms) {
    const words = wordsOf(text);
    const hit = phrases(words, typed)[0] ?? words.find((word) => terms.some((term) => fits(word, term)));
    const wanted = Math.min((hit?.start ?? 0) - LEAD_IN, text.length - EXCERPT);
    const start = wanted > 0 ? (words.find((word) => word.start >= wanted)?.start ?? 0) : 0;
    const last = words.findLast((word) => word.end <= start + EXCERPT);
    const end = start + EXCERPT < text.length && last ? last.end : text.length;
    return `${start ? "… " : ""}${text.slice(start, end)}${end < text.length ? " …" : ""}`;
  }

  function make(tag, style, ...content) {
    const element = document.createElement(tag);
    if (style) element.className = `cp-${style}`;
    element.append(...content);
    return element;
  }

  function result(passage, typed, terms) {
    const link = make("a", "", ...marked(passage.title, terms));
    link.href = (document.documentElement.dataset.content_root ?? "") + passage.address;
    const where = [passage.kind, passage.place].filter(Boolean).join(" in ");
    const text = make("p", "excerpt", ...marked(excerpt(passage.text, typed, terms), terms));
    return make("li", "", link, " ", make("span", "where", where), text);
  }

  function search(query) {
    const typed = wordsOf(query);
    const telling = typed.filter((word) => !common.has(word.plain));
    const terms = telling.length ? telling : typed;
    const found = passages
      .map((passage) => ({ passage, key: standing(passage, typed, terms) }))
      .filter(({ key }) => key)
      .sort((a, b) => a.key.map((part, at) => part - b.key[at]).find(Boolean) ?? 0);
    if (!found.length && !isWholeSite) return "";

    const list = make("ul", "results");
    const more = Object.assign(make("button", "", "More results"), { type: "button" });
    more.onclick = () => {
      const next = found.slice(list.children.length, list.children.length + AT_A_TIME);
      list.append(...next.map(({ passage }) => result(passage, typed, terms)));
      more.hidden = list.children.length === found.length;
    };
    more.onclick();
    const count = found.length === 1 ? "1 result" : `${found.length || "No"} results`;
    return make("div", "found", make("h2", "", `${count} ${isWholeSite ? "" : "in the rulebooks "}for “${query}”`), list, more);
  }

  const query = new URLSearchParams(location.search).get("q");
  if (query?.trim()) document.getElementById("search-results")?.before(search(query));
  // Sphinx would list the same pages again.
  if (isWholeSite && typeof Search !== "undefined") Search.performSearch = () => {};
})();
