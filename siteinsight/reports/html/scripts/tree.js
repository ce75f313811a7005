// The pages of the table and those on their click paths, by parent. The roots are under null.
function branchesOf(pages) {
  const branches = new Map();
  const placed = new Set();
  for (let { id } of pages) {
    while (id !== null && !placed.has(id)) {
      placed.add(id);
      const { parent } = pageOf(id);
      const above = parent in data.catalogue ? parent : null;
      if (!branches.has(above)) branches.set(above, []);
      branches.get(above).push(id);
      id = above;
    }
  }
  return branches;
}

function drawTree(tree) {
  const branches = branchesOf(rows);
  const starts = new Set(rows.filter((row) => row.depth === 0).map((row) => row.id));

  function drawBranch(holder, ids) {
    const list = element("ul", {});
    holder.append(list, inParts(list, ids, 20, drawNode));
  }

  function fork(label, ids, open) {
    const details = element("details", {}, element("summary", {}, ...label));
    onFirstOpening(details, () => drawBranch(details, ids)).open = open;
    return details;
  }

  function drawNode(id) {
    const { url, title, type } = pageOf(id);
    const dot = element("span", { className: `dot ${type}`, title: type });
    const below = branches.get(id);
    if (!below) {
      return element("li", { className: "leaf" }, dot, link(url, title), quiet(shortUrl(url)));
    }
    const label = [dot, title, quiet(`${shortUrl(url)} · leads to ${counted(below.length, "page")}`)];
    return item(fork(label, below, starts.size === 1 && starts.has(id)));
  }

  const roots = branches.get(null);
  const loose = roots.filter((id) => !starts.has(id));
  drawBranch(tree, [...starts]);
  if (loose.length) tree.append(fork(["No click path shown", quiet(grouped(loose.length))], loose, false));
}

if (rows.length) drawTree(find("#tree"));
