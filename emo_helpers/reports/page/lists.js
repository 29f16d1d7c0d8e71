// A figure or a bar opens the list of its sentences. Each leads into the text, and a button or Escape leads back.
addEventListener("DOMContentLoaded", () => {
  const list = document.getElementById("list");
  const back = document.getElementById("back");
  let origin = null; // the link that was followed last
  let chosen = null; // and the entry of its list, if it has one

  function unfold(target) {
    for (let part = target; part; part = part.parentElement) if (part.localName === "details") part.open = true;
  }

  function entry(id, number) {
    const sentence = document.getElementById(id);
    const item = document.createElement("li");
    const link = item.appendChild(document.createElement("a"));
    const chapter = sentence.closest("[data-chapter]")?.dataset.chapter;
    link.href = `#${id}`;
    link.textContent = list.dataset.see.replace("{number}", number) + (chapter ? ` · ${chapter}` : "");
    item.appendChild(document.createElement("p")).append(...sentence.cloneNode(true).childNodes);
    return item;
  }

  function show(link) {
    const prefix = link.hash.slice(1).replace(/\d+$/, "");
    const entries = document.createDocumentFragment();
    for (const number of link.dataset.sentences.split(" ")) entries.append(entry(prefix + number, number));
    list.querySelector("h2").textContent = link.title;
    list.querySelector("ul").replaceChildren(entries);
    list.showModal();
    list.scrollTop = 0;
  }

  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (event.target === list) list.close(); // a click beside it
    if (!link) return;
    if (list.contains(link)) {
      chosen = link;
      list.close();
    } else {
      [origin, chosen] = [link, null];
    }
    back.hidden = Boolean(link.dataset.sentences || link.closest("nav"));
    if (link.dataset.sentences) {
      event.preventDefault();
      link.focus();
      show(link);
    } else {
      unfold(document.getElementById(link.hash.slice(1)));
    }
  });

  back.addEventListener("click", () => {
    back.hidden = true;
    unfold(origin);
    origin.scrollIntoView({ block: "center" });
    origin.focus();
    if (chosen) {
      list.showModal();
      chosen.focus();
    }
  });

  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || list.open || back.hidden) return;
    event.preventDefault(); // else the same key would close the list that it opens
    back.click();
  });

  // An arc is one stop of the Tab key, and the arrow keys move along it.
  for (const arc of document.querySelectorAll(".bars")) {
    const bars = [...arc.querySelectorAll("a")];
    bars.slice(1).forEach((bar) => (bar.tabIndex = -1));
    arc.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step && !event.altKey) bars[bars.indexOf(event.target) + step]?.focus();
    });
  }
  unfold(document.getElementById(location.hash.slice(1)));
});
