// Narrows a rulebook to the reader's table: a number of players and a choice of options, kept in the address.
// render/marks.py writes the attributes that are read here. With nothing chosen the page is as it was built.
"use strict";

(() => {
  // From worst to best: a claim has the worst verdict of the tables in question.
  const HEADINGS = { refuted: "Not true", unknown: "Not settled", "not checked": "Not checked", proved: "True" };
  const VERDICTS = Object.keys(HEADINGS);

  function make(tag, style, ...content) {
    const element = document.createElement(tag);
    element.className = style.split(" ").filter(Boolean).map((name) => `cp-${name}`).join(" ");
    element.append(...content);
    return element;
  }

  const styleOf = (verdict) => verdict.replace(" ", "-");

  function players(sizes) {
    const sorted = [...sizes].sort((a, b) => a - b);
    const isRun = sorted.length > 2 && sorted.at(-1) - sorted[0] === sorted.length - 1;
    const listed = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(sorted);
    return `${isRun ? `${sorted[0]} to ${sorted.at(-1)}` : listed} ${listed === "1" ? "player" : "players"}`;
  }

  // A table is a Map from each setting to its value. A condition is a list of terms, of which one must fit.
  function holds(when, table) {
    return when.some((term) => Object.entries(term).every(([name, values]) => values.includes(table.get(name))));
  }

  function caseAt(cases, table) {
    return cases.find(([when]) => holds(when, table))?.[1];
  }

  // One text if the tables agree, or else the first with the rest in brackets. Undefined if any is not known.
  function textAt(cases, tables) {
    const sizes = new Map();
    for (const table of tables) {
      const text = caseAt(cases, table);
      if (text === undefined) return undefined;
      sizes.set(text, [...(sizes.get(text) ?? []), table.get("players")]);
    }
    const [[usual], ...others] = sizes;
    const aside = others.map(([text, some]) => `${text} for ${players(some)}`).join(", ");
    return aside ? `${usual} (${aside})` : usual;
  }

  // What a reader's choices come to.
  class Choice {
    constructor(settings, refusals, chosen) {
      const [{ values, defaults }, ...options] = settings;
      const usual = defaults[0][1];
      const every = [usual, ...values.map(([size]) => size).filter((size) => size !== usual)];
      const completed = (size, given) => {
        const table = new Map([["players", size]]);
        for (const { name, defaults } of options) table.set(name, given.get(name) ?? caseAt(defaults, table));
        return table;
      };
      const meant = (chosen.has("players") ? [chosen.get("players")] : every).map((size) => completed(size, chosen));
      const differs = (table) => String([...table]) !== String([...completed(table.get("players"), new Map())]);
      this.isMade = chosen.size > 0;
      this.tables = meant.filter((table) => caseAt(refusals, table) === undefined);
      this.refusal = this.tables.length ? undefined : caseAt(refusals, meant[0]);
      this.changesOptions = meant.some(differs);
      // At a table that the rules refuse nothing is guaranteed, and there is nothing to narrow them to.
      this.narrows = this.isMade && this.tables.length > 0;
    }

    excludes(when) {
      return this.narrows && !this.tables.some((table) => holds(when, table));
    }

    settles(when) {
      return this.narrows && this.tables.every((table) => holds(when, table));
    }
  }

  const marked = (book, name) =>
    [...book.querySelectorAll(`[data-${name}]`)].map((element) => [element, JSON.parse(element.dataset[name])]);
  const isShown = (element) => !element.closest(".cp-absent");

  // Each of the following looks over the page once, and returns what applies a choice to it.

  function parts(book) {
    const found = marked(book, "when");
    return (choice) => {
      for (const [part, when] of found) {
        part.classList.toggle("cp-absent", choice.excludes(when));
        part.classList.toggle("cp-settled", choice.settles(when));
      }
    };
  }

  function numbers(book) {
    const found = marked(book, "texts").map(([span, cases]) => [span, cases, span.textContent]);
    return (choice) => {
      for (const [span, cases, usual] of found) {
        // A rule for some of the tables has its numbers for those.
        const around = span.closest("[data-when]");
        const tables = choice.tables.filter((table) => !around || holds(JSON.parse(around.dataset.when), table));
        // A line of findings already tells its tables apart, so it changes only for a single one.
        const isWorkedOut = choice.narrows && (span.closest(".cp-finding") ? tables.length === 1 : tables.length > 0);
        span.textContent = isWorkedOut ? (textAt(cases, tables) ?? `${usual} (at the usual table)`) : usual;
        span.classList.toggle("cp-chosen", isWorkedOut && tables.length === 1);
      }
    };
  }

  function optionValues(book, settings) {
    const notes = marked(book, "option").flatMap(([box, name]) => {
      const setting = settings.find((other) => other.name === name);
      return setting ? [[box.appendChild(make("p", "at-table")), setting]] : [];
    });
    return (choice) => {
      for (const [note, { name, values }] of notes) {
        const cases = values.map(([value, words]) => [[{ [name]: [value] }], words]);
        note.textContent = choice.narrows ? `At your table: ${textAt(cases, choice.tables)}.` : "";
        note.parentElement.classList.toggle("cp-picked", choice.narrows);
      }
    };
  }

  // Leaves a mark where the element stands, and returns what puts it back.
  function homeOf(element) {
    const mark = document.createComment("");
    element.before(mark);
    return () => mark.after(element);
  }

  function guarantees(book) {
    const groups = new Map(marked(book, "group").reverse().map(([line, verdict]) => [verdict, line.parentElement]));
    const claims = marked(book, "verdicts").map(([box, findings]) => ({
      box,
      findings,
      when: JSON.parse(box.dataset.when ?? "[{}]"),
      usual: VERDICTS.find((verdict) => box.classList.contains(`cp-${styleOf(verdict)}`)),
      note: box.appendChild(make("p", "at-table")),
      goHome: homeOf(box),
    }));
    const tallies = [...book.querySelectorAll(".cp-tally")].map((span) => [span, span.textContent]);

    function group(verdict) {
      if (!groups.has(verdict)) {
        const other = groups.values().next().value;
        const heading = make(other.querySelector("h2, h3, h4, h5, h6")?.tagName ?? "p", "", HEADINGS[verdict]);
        groups.set(verdict, other.parentElement.appendChild(make("section", "made", heading)));
      }
      return groups.get(verdict);
    }

    function judge({ findings, when, note }, choice) {
      const tables = choice.tables.filter((table) => holds(when, table));
      const verdicts = tables.map((table) => caseAt(findings, table));
      const untried = tables.filter((_, index) => !verdicts[index]).map((table) => table.get("players"));
      if (untried.length || choice.refusal) {
        const where = choice.refusal ? "at this table" : `for ${players(untried)} with your options`;
        note.append(make("span", "verdict not-checked", "not checked"), ` ${where}, so it is not guaranteed there.`);
      }
      return VERDICTS.find((worst) => verdicts.some((verdict) => (verdict ?? "not checked") === worst)) ?? "not checked";
    }

    return (choice) => {
      const counted = [];
      for (const claim of claims) {
        const { box, usual } = claim;
        claim.note.replaceChildren();
        const verdict = choice.isMade && isShown(box) ? judge(claim, choice) : usual;
        for (const other of VERDICTS) box.classList.toggle(`cp-${styleOf(other)}`, other === verdict);
        box.classList.toggle("cp-moved", verdict !== usual);
        if (verdict === usual || !groups.size) claim.goHome();
        else group(verdict).append(box);
        if (!box.matches(".cp-absent")) counted.push(verdict);
      }
      const counts = ["proved", ...VERDICTS.slice(0, -1)].map((v) => [counted.filter((c) => c === v).length, v]);
      const tally = counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(", ") || "none";
      for (const [span, usual] of tallies) span.textContent = choice.isMade ? `${tally} at your table` : usual;
    };
  }

  // A section that has lost all its content goes, with its line in the contents. A main one says so instead.
  function emptySections(book) {
    const content = (section) => [...section.querySelectorAll(":is([id], [data-when], .cp-claim):not(section)")];
    const hadContent = new Set([...book.querySelectorAll("section")].filter((section) => content(section).length));
    const notes = new Map();
    for (const section of [...hadContent].filter((section) => section.parentElement === book)) {
      const words = section.querySelector(".cp-charts")
        ? "Games were played only with the usual options, so there are no figures for your table."
        : "Nothing here is for your table.";
      notes.set(section, section.appendChild(make("p", "nothing", words)));
    }
    return (choice) => {
      for (const section of book.querySelectorAll("section")) {
        const hasLost = choice.isMade && hadContent.has(section);
        const isEmpty = (hasLost || section.matches(".cp-made")) && !content(section).some(isShown);
        section.classList.toggle(notes.has(section) ? "cp-emptied" : "cp-empty", isEmpty);
        const link = `a[href="#${CSS.escape(section.id)}"]`;
        const entries = section.id && !notes.has(section) ? document.querySelectorAll(`li:has(> ${link})`) : [];
        for (const entry of entries) entry.classList.toggle("cp-empty", isEmpty && !book.contains(entry));
      }
      // What is left of the examples may all be among those folded away.
      for (const fold of book.querySelectorAll(".cp-more")) fold.open = choice.narrows;
    };
  }

  // Returns what shows the choice in the controls. `choose` takes a setting and a value, or "" for none.
  function drawControls(chooser, [sizes, ...options], choose, reset) {
    const buttons = [["", "Any"], ...sizes.values].map(([value, words]) =>
      Object.assign(make("button", "", words), { type: "button", value, onclick: () => choose("players", value) }),
    );
    const menus = options.map(({ name, values }) => {
      const menu = make("select", "", new Option("as usual", ""), ...values.map(([v, words]) => new Option(words, v)));
      return Object.assign(menu, { name, onchange: () => choose(name, menu.value) });
    });
    const row = make("div", "sizes", make("span", "", "How many are playing?"), ...buttons);
    row.setAttribute("role", "group");
    row.setAttribute("aria-label", "Number of players");
    const fields = menus.map((menu, index) => make("label", "", make("span", "", options[index].title), menu));
    const fold = make("details", "agreed", make("summary", "", "Choose your options"), make("div", "", ...fields));
    const [status, stray] = [make("span", ""), make("p", "stray")];
    const undo = Object.assign(make("button", "", "Show every table"), { type: "button", onclick: reset });
    const summary = make("p", "your-table", status, " ", undo);
    status.setAttribute("role", "status");
    chooser.replaceChildren(sizes.values.length > 1 ? row : "", menus.length ? fold : "", summary, stray);

    return (chosen, choice, ignored) => {
      for (const button of buttons) button.setAttribute("aria-pressed", button.value === (chosen.get("players") ?? ""));
      for (const menu of menus) menu.value = chosen.get(menu.name) ?? "";
      const seated = choice.tables.map((table) => table.get("players"));
      const agreed = options
        .filter(({ name }) => chosen.has(name))
        .map(({ name, title, values }) => `${title}: ${new Map(values).get(chosen.get(name))}`);
      status.textContent = choice.refusal
        ? `The rules do not allow this table. ${choice.refusal}`
        : `The page is for your table: ${[players(seated), ...agreed].join("; ")}.`;
      summary.hidden = !choice.isMade;
      summary.classList.toggle("cp-refusal", Boolean(choice.refusal));
      stray.textContent = ignored.length ? `The address has a value that this game does not offer for: ${ignored.join(", ")}.` : "";
    };
  }

  function offerTables(chooser, index) {
    const book = chooser.closest(".cp-rulebook");
    const settings = JSON.parse(chooser.dataset.settings);
    const refusals = JSON.parse(chooser.dataset.refusals ?? "[]");
    // Each further rulebook on a page has names of its own in the address.
    const key = (name) => (index ? `${book.id}.${name}` : name);
    const updates = [parts, numbers, optionValues, guarantees, emptySections].map((f) => f(book, settings));

    function change(edit) {
      const address = new URL(location);
      edit(address.searchParams);
      history.replaceState(history.state, "", address);
      apply();
    }
    const show = drawControls(
      chooser,
      settings,
      (name, value) => change((query) => (value ? query.set(key(name), value) : query.delete(key(name)))),
      () => change((query) => settings.forEach(({ name }) => query.delete(key(name)))),
    );

    function apply() {
      const query = new URLSearchParams(location.search);
      const named = settings.filter(({ name }) => query.get(key(name)));
      const known = named.filter(({ name, values }) => new Map(values).has(query.get(key(name))));
      const chosen = new Map(known.map(({ name }) => [name, query.get(key(name))]));
      const choice = new Choice(settings, refusals, chosen);
      book.classList.toggle("cp-narrowed", choice.narrows);
      book.classList.toggle("cp-one-table", choice.narrows && choice.tables.length === 1);
      book.classList.toggle("cp-refused", Boolean(choice.isMade && choice.refusal));
      book.classList.toggle("cp-other-options", choice.changesOptions);
      for (const update of updates) update(choice);
      show(chosen, choice, named.filter((setting) => !known.includes(setting)).map(({ title }) => title));
    }
    apply();
    addEventListener("popstate", apply);
  }

  document.querySelectorAll(".cp-chooser[data-settings]").forEach(offerTables);
})();
