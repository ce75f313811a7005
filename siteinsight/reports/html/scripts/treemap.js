const rankOf = (tiles) => tiles.reduce((sum, tile) => sum + tile.rank, 0);

// Cuts the box across its longer side, once a third of the rank is on one side; then each part.
function* layOut(tiles, left, top, width, height) {
  if (tiles.length === 1) return yield [tiles[0], { left, top, width, height }];
  const total = rankOf(tiles);
  let count = 1;
  while (count < tiles.length - 1 && rankOf(tiles.slice(0, count)) < total / 3) count++;
  const [first, second] = [tiles.slice(0, count), tiles.slice(count)];
  const share = rankOf(first) / total;
  if (width > height * 1.5) {
    yield* layOut(first, left, top, width * share, height);
    yield* layOut(second, left + width * share, top, width * (1 - share), height);
  } else {
    yield* layOut(first, left, top, width, height * share);
    yield* layOut(second, left, top + height * share, width, height * (1 - share));
  }
}

function tileName({ prefix, pages }) {
  if (!prefix) return "Everything else";
  const { root } = data.sections;
  const isOneHost = root.split("/").length > 3;
  const name = readable(prefix.slice(root.length - (isOneHost ? 1 : 0)));
  return pages > 1 && !name.endsWith("/") ? `${name}*` : name;
}

function drawTile(tile) {
  const name = tileName(tile);
  const size = `${percent(tile.rank)} · ${counted(tile.pages, "page")}`;
  const shares = Object.entries(tile.types).sort((a, b) => b[1] - a[1]);
  const title = `${name}: ${size} (${shares.map(([type]) => type).join(", ")})`;
  return element(
    "button",
    { title, ariaLabel: title, onclick: () => searchPages(readable(tile.prefix).replace(/…$/, "")) },
    ...shares.map(([type, rank]) =>
      element("i", { className: type, style: `flex:${(100 * rank) / tile.rank}` }),
    ),
    element("span", {}, element("b", {}, name), element("small", {}, size)),
  );
}

function drawTreemap(map) {
  const tiles = data.sections.tiles
    .filter((tile) => tile.rank > 0)
    .map((tile) => ({ rank: tile.rank, button: map.appendChild(drawTile(tile)) }));
  new ResizeObserver(() => {
    for (const [{ button }, box] of layOut(tiles, 0, 0, map.clientWidth, map.clientHeight)) {
      for (const side in box) button.style[side] = `${box[side]}px`;
      button.lastChild.hidden = box.width < 48 || box.height < 26;
      button.lastChild.lastChild.style.display = box.height < 44 || box.width < 120 ? "none" : "";
    }
  }).observe(map);
}

if (rows.length) drawTreemap(find("#treemap"));
