// Adds controls to a rulebook. Without them each game is a list of moves, and a ruling is a link.
"use strict";

(() => {
  function make(tag, style, ...content) {
    const element = document.createElement(tag);
    element.className = style.split(" ").filter(Boolean).map((name) => `cp-${name}`).join(" ");
    element.append(...content);
    return element;
  }

  function drawCard([rank, suit, name], style) {
    const styles = ["card", "♥♦".includes(suit || "?") && "red", style];
    styles.push(Math.max(rank.length, suit.length) > 2 && "long");
    const card = make("span", styles.filter(Boolean).join(" "), make("span", "rank", rank), make("span", "suit", suit));
    card.title = name;
    card.setAttribute("role", "img");
    card.setAttribute("aria-label", name);
    return card;
  }

  function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }

  // `cards` says where in the line each card's name starts.
  function drawCardsIn(line, cards, faces) {
    const letters = [...line.textContent];
    const parts = [];
    let done = 0;
    for (const [start, card] of cards) {
      const [rank, suit] = faces[card];
      parts.push(letters.slice(done, start).join(""), drawCard(faces[card], "inline"));
      done = start + [...rank, ...suit].length;
    }
    line.replaceChildren(...parts, letters.slice(done).join(""));
  }

  async function enliven(game) {
    const { faces, zones, frames } = await unpack(game.dataset.game);
    const list = game.querySelector(".cp-beats");
    const board = game.querySelector(".cp-board");
    const stops = [];
    let position = { zones: {}, values: {} };
    for (const [number, [moved, changed, cards]] of frames.entries()) {
      const line = list.children[number];
      drawCardsIn(line, cards, faces);
      position = { zones: { ...position.zones, ...moved }, values: { ...position.values, ...changed } };
      if (line.matches(".cp-step, .cp-gap")) continue;
      const index = stops.push({ line, ...position }) - 1;
      line.addEventListener("click", () => go(index));
    }
    // A zone keeps its place on the board for the whole game, in its owner's row, so that nothing jumps about.
    const used = zones.map((_, zone) => zone).filter((zone) => stops.some((stop) => stop.zones[zone].length));
    const last = stops.length - 1;
    let current = 0;

    function draw(now, before) {
      const rows = new Map();
      for (const zone of used) {
        const [name, isPile, owner] = zones[zone];
        const label = rows.has(owner) ? name.replace(`Seat ${owner}'s `, "") : name;
        if (!rows.has(owner)) rows.set(owner, make("div", "row"));
        const cards = now.zones[zone].map((card) => drawCard(faces[card], !before.zones[zone].includes(card) && "fresh"));
        const count = make("span", "aside", ` (${cards.length}${isPile && cards.length > 1 ? ", top first" : ""})`);
        rows.get(owner).append(make("div", "holding", make("p", "label", label, count), make("p", "cards", ...cards)));
      }
      const facts = Object.entries(now.values).map(([name, value]) =>
        make("span", value === before.values[name] ? "" : "fresh", `${name}: ${value}`),
      );
      board.replaceChildren(...rows.values(), make("p", "facts", ...facts));
    }

    function go(index) {
      stops[current].line.removeAttribute("aria-current");
      current = Math.max(0, Math.min(last, index));
      const { line } = stops[current];
      line.setAttribute("aria-current", "step");
      list.scrollTop = line.offsetTop - (list.clientHeight - line.offsetHeight) / 2;
      slider.value = current;
      slider.setAttribute("aria-valuetext", line.textContent);
      counter.textContent = `${current + 1} / ${last + 1}`;
      draw(stops[current], stops[Math.max(0, current - 1)]);
    }

    const moves = {
      Home: ["⇤", "Start", () => go(0)],
      ArrowLeft: ["←", "Back", () => go(current - 1)],
      ArrowRight: ["→", "Forward", () => go(current + 1)],
      End: ["⇥", "End", () => go(last)],
    };
    const buttons = Object.values(moves).map(([sign, name, act]) => {
      const button = make("button", "", sign);
      Object.assign(button, { type: "button", title: name, onclick: act });
      button.setAttribute("aria-label", name);
      return button;
    });
    const slider = Object.assign(make("input", ""), { type: "range", min: 0, max: last });
    slider.setAttribute("aria-label", "Position in the game");
    slider.addEventListener("input", () => go(Number(slider.value)));
    const counter = make("span", "counter");
    counter.setAttribute("aria-live", "polite");
    game.prepend(make("div", "controls", ...buttons, slider, counter));
    game.classList.add("cp-live");
    game.tabIndex = 0;

    const story = game.closest("details");
    story.addEventListener("keydown", (event) => {
      if (!story.open || !Object.hasOwn(moves, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      moves[event.key][2]();
    });
    go(0);
  }

  // As they read just now, with the numbers of the reader's table. Each opens with a link to its rule.
  function rulingsAt(link) {
    const ruleOf = (reading) => reading.querySelector("a");
    const rule = ruleOf(document.getElementById(link.getAttribute("href").slice(1)));
    const own = [...document.querySelectorAll(".cp-reading")].filter((reading) => ruleOf(reading)?.href === rule.href);
    const lead = `${rule.innerText}. `;
    return own.filter(({ innerText }) => innerText.startsWith(lead)).map(({ innerText }) => innerText.slice(lead.length));
  }

  // Shows a ruling under its rule, so that the reader keeps their place.
  function unfoldInPlace(link) {
    const ruling = Object.assign(make("p", "ruling"), { hidden: true });
    link.closest("p").after(ruling);
    link.setAttribute("aria-expanded", false);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      ruling.textContent = rulingsAt(link).join(" ") || link.title;
      ruling.hidden = !ruling.hidden;
      link.setAttribute("aria-expanded", !ruling.hidden);
    });
  }

  // On a phone, Furo leaves a drawer over the page when a link in it leads to the same page.
  function closeDrawers(event) {
    if (!event.target.closest("a")) return;
    for (const toggle of document.querySelectorAll("input.sidebar-toggle")) toggle.checked = false;
  }

  document.addEventListener("click", closeDrawers);
  document.querySelectorAll(".cp-game").forEach(enliven);
  document.querySelectorAll(".cp-see a").forEach(unfoldInPlace);
})();
