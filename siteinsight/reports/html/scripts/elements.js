const data = JSON.parse(document.getElementById("data").textContent);
const home = document.body.dataset.home;
const find = (selector) => document.querySelector(selector);

// Strings among the children become text nodes, so nothing from a site is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const quiet = (text) => element("span", { className: "quiet" }, text);
const item = (...children) => element("li", {}, ...children);
const grouped = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(share * 100).toFixed(share < 0.001 ? 4 : share < 0.1 ? 2 : 1)}%`;

function readable(url) {
  try {
    return decodeURI(url).replace(/\p{C}/gu, encodeURIComponent);
  } catch {
    return url; // It is not UTF-8.
  }
}

const shortUrl = (url) => readable(home && url.startsWith(home) ? url.slice(home.length - 1) : url);

function link(url, text) {
  const isWhole = /^https?:\/\//.test(url) && !url.endsWith("…");
  return element(isWhole ? "a" : "span", isWhole ? { href: url, target: "_blank" } : {}, text);
}

// The ending that most titles share, such as " | Acme". Lists read better without it.
function usualEnding(titles) {
  const counts = new Map();
  for (const title of titles) {
    const ending = title.match(/^.+( [|·–—-] .+)$/)?.[1];
    if (ending) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  }
  return [...counts].find(([, count]) => count > 2 && count > titles.length / 2)?.[0];
}

const siteName = usualEnding(Object.values(data.catalogue).map(([, title]) => title));

function pageOf(id) {
  const [url, fullTitle, type, parent] = data.catalogue[id];
  const isSigned = siteName && fullTitle.endsWith(siteName);
  const title = (isSigned ? fullTitle.slice(0, -siteName.length) : fullTitle) || shortUrl(url);
  return { id, url, title, fullTitle, type, parent };
}

function pageLink(id) {
  const { url, title } = pageOf(id);
  return link(url, title);
}

// Draws a long list a part at a time. Returns the button that asks for more.
function inParts(list, entries, size, draw) {
  const button = element("button", { className: "show-more" });
  let shown = 0;
  function drawPart() {
    const part = entries.slice(shown, (shown += size)).map(draw);
    list.append(...part);
    button.hidden = shown >= entries.length;
    button.textContent = `Show more (${grouped(entries.length - shown)} left)`;
    return part[0];
  }
  button.onclick = () => drawPart().querySelector("summary, button, a")?.focus();
  drawPart();
  return button;
}

function onFirstOpening(details, draw) {
  details.addEventListener("toggle", draw, { once: true });
  return details;
}
