function drawCard({ id, pictures, price, availability }) {
  const images = pictures.map((src) => element("img", { loading: "lazy", alt: "", src }));
  const frame = element("div", { className: "pictures" }, ...images, !images.length && quiet("No picture"));
  const card = element("li", { className: "card" }, frame, element("p", {}, pageLink(id)));
  if (price !== undefined) {
    const stock = availability.replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    const cost = price ? element("b", {}, price) : quiet("No price");
    card.append(element("p", { className: "offer" }, cost, stock && quiet(stock)));
  }
  return card;
}

for (const view of ["products", "galleries"]) {
  const list = element("ul", {});
  find(`#${view} .cards`)?.append(list, inParts(list, data[view], 18, drawCard));
}
