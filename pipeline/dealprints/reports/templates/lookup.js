// The look-up of `dealprints show`. A dealprint is four rows of four lengths, from West and from spades.

const SEATS = ["West", "North", "East", "South"];
const SUITS = ["spades", "hearts", "diamonds", "clubs"];
const DECK = [13, 13, 13, 13];

const columnsOf = (rows) => rows[0].map((_, suit) => rows.map((row) => row[suit]));
const without = (cards, shape) => cards.map((count, suit) => count - shape[suit]);
const inRows = (items, width) => Array.from({ length: width }, (_, row) => items.slice(row * width, (row + 1) * width));
const textOf = (rows) => rows.map((row) => row.map((length) => length.toString(14)).join("")).join("-").toUpperCase();

// Counting

const ALL_DEALS = factorial(52) / factorial(13) ** 4n;
const combinationsOf = (rows) => rows.flat().reduce((ways, length) => ways / factorial(length), factorial(13) ** 4n);

function orders(items) {
  if (items.length < 2) return [items];
  return items.flatMap((first) => orders(items.filter((item) => item !== first)).map((rest) => [first, ...rest]));
}

function classOf(rows) {
  const members = orders([0, 1, 2, 3]).flatMap((suits) =>
    rows.map((_, turn) => textOf(rows.map((_, seat) => suits.map((suit) => rows[(seat + turn) % 4][suit])))),
  );
  return [...new Set(members)].sort();
}

// Numbering: each seat's smaller shapes come first, each with all the ways to finish the deal.

function* shapesWithin([spades, hearts, diamonds, clubs]) {
  for (let s = 0; s <= spades; s++)
    for (let h = 0; h <= Math.min(hearts, 13 - s); h++)
      for (let d = Math.max(13 - s - h - clubs, 0); d <= Math.min(diamonds, 13 - s - h); d++)
        yield [s, h, d, 13 - s - h - d];
}

const knownEndings = new Map();
function endings(undealt) {
  if (sum(undealt) <= 13) return 1;
  const key = [...undealt].sort().join();
  if (!knownEndings.has(key))
    knownEndings.set(key, sum([...shapesWithin(undealt)].map((shape) => endings(without(undealt, shape)))));
  return knownEndings.get(key);
}

function numberOf(rows) {
  let number = 1;
  let undealt = DECK;
  for (const row of rows) {
    for (const shape of shapesWithin(undealt))
      if (textOf([shape]) < textOf([row])) number += endings(without(undealt, shape));
    undealt = without(undealt, row);
  }
  return number;
}

function fromNumber(number) {
  if (number < 1 || number > endings(DECK))
    throw new BadInput(`No dealprint has that number: they run from 1 to ${thousands(endings(DECK))}.`);
  let earlier = number - 1;
  let undealt = DECK;
  return SEATS.map(() => {
    for (const shape of shapesWithin(undealt)) {
      const rest = without(undealt, shape);
      if (earlier < endings(rest)) {
        undealt = rest;
        return shape;
      }
      earlier -= endings(rest);
    }
  });
}

// Reading

function fromMatrix(rows) {
  const impossible = (reason) => new BadInput(`That matrix is impossible: ${reason}.`);
  const columns = columnsOf(rows).map(sum);
  rows.map(sum).forEach((cards, seat) => {
    if (cards > 13) throw impossible(`${SEATS[seat]}'s row sums to ${cards}, and no row may pass 13`);
  });
  columns.forEach((cards, suit) => {
    if (cards > 13) throw impossible(`the column of ${SUITS[suit]} sums to ${cards}, and no column may pass 13`);
  });
  if (sum(columns) < 26) throw impossible(`all nine digits sum to ${sum(columns)}, and the total must be 26 to 39`);
  return [...rows, columns.map((cards) => 13 - cards)].map((row) => [...row, 13 - sum(row)]);
}

function fromShapes(rows) {
  rows.map(sum).forEach((cards, seat) => {
    if (cards !== 13) throw new BadInput(`${SEATS[seat]} has ${counted(cards, "card")}, not 13.`);
  });
  columnsOf(rows).map(sum).forEach((cards, suit) => {
    if (cards !== 13) throw new BadInput(`That dealprint has ${counted(cards, SUITS[suit].slice(0, -1))}, not 13.`);
  });
  return rows;
}

// One hand may be "-" or left off: it gets the rest.
function fromDeal(text) {
  const hands = handsOf(text).filter(([, hand]) => hand !== "-");
  if (hands.length < 3)
    throw new BadInput("A deal is a seat, a colon and four hands, as in N:AKQ2.J54.T9.8763 and three more.");
  const rows = SEATS.map(() => null);
  const dealt = new Map();
  for (const [seat, hand] of hands) rows[seat] = shapeOf(hand, SEATS[seat], dealt);
  return fromShapes(rows.map((row) => row ?? rows.filter(Boolean).reduce(without, DECK)));
}

// Each seat and its hand, from PBN's form or from “n HAND e HAND s HAND w HAND”; none if it is neither.
function handsOf(text) {
  const seatOf = (name) => SEATS.findIndex((seat) => name === seat[0] || name === seat.toUpperCase());
  const [, first, rest = text] = text.match(/^(\w+)\s*:(.*)$/s) ?? [];
  const words = rest.trim().split(/\s+/);
  if (first) return seatOf(first) < 0 || words.length > 4 ? [] : words.map((hand, turn) => [(seatOf(first) + turn) % 4, hand]);
  const seats = words.filter((_, place) => place % 2 === 0).map(seatOf);
  const isWhole = !seats.includes(-1) && 2 * new Set(seats).size === words.length;
  return isWhole ? seats.map((seat, turn) => [seat, words[2 * turn + 1]]) : [];
}

function shapeOf(hand, seat, dealt) {
  const holdings = hand.replaceAll("10", "T").split(".").map((holding) => (holding === "-" ? "" : holding));
  if (holdings.length !== 4) throw new BadInput(`${seat}'s hand needs four suits, with dots between.`);
  holdings.forEach((holding, suit) => {
    for (const rank of holding) {
      const card = `${rank} of ${SUITS[suit]}`;
      if (!RANKS.includes(rank)) throw new BadInput(`“${rank}” in ${seat}'s hand is not a card: use ${RANKS}.`);
      if (dealt.get(card) === seat) throw new BadInput(`The ${card} is named twice in ${seat}'s hand.`);
      if (dealt.has(card)) throw new BadInput(`The ${card} is in two hands, ${dealt.get(card)}'s and ${seat}'s.`);
      dealt.set(card, seat);
    }
  });
  const shape = holdings.map((holding) => holding.length);
  if (sum(shape) !== 13) throw new BadInput(`${seat}'s hand has ${counted(sum(shape), "card")}, not 13.`);
  return shape;
}

// Lengths stand either side by side, one digit each, or all apart, and then 10 may be written as such.
function lengthsOf(text, counts, separator) {
  const words = text.split(separator);
  const names = counts.includes(words.length) ? words : [...words.join("")];
  if (!counts.includes(names.length) || !names.every((name) => /^([0-9A-D]|1[0-3])$/.test(name))) return null;
  return names.map((name) => parseInt(name, name.length > 1 ? 10 : 14));
}

function resolve(text) {
  if (text.includes(":") || text.split(".").length > 9) return fromDeal(text);
  if (/^#?(\d{1,8}|\d{1,3}([,_]\d{3})+|\d{1,2}( \d{3}){1,2})$/.test(text)) return fromNumber(+text.replace(/\D/g, ""));
  const lengths = lengthsOf(text, [9, 16], /[\s=/,-]+/);
  if (!lengths)
    throw new BadInput("That is not yet a pattern (4 lengths), a dealprint (16), a matrix (9), a number or a deal.");
  return lengths.length === 9 ? fromMatrix(inRows(lengths, 3)) : fromShapes(inRows(lengths, 4));
}

// Showing

// No class reaches 1% of the deals, so three digits suit every percentage.
function oddsOf(deals) {
  const percent = (100 * Number(deals)) / Number(ALL_DEALS);
  const times = (2n * ALL_DEALS + deals) / (2n * deals);
  return `1 in ${thousands(times)}` + (percent < 1e-6 ? "" : ` (${percent.toPrecision(3)}%)`);
}

function factsOf(rows) {
  const members = classOf(rows);
  const combinations = combinationsOf(rows);
  const genericDeals = combinations * BigInt(members.length);
  return {
    id: thousands(numberOf(rows)),
    dealprint: textOf(rows),
    matrix: textOf(rows.slice(0, 3).map((row) => row.slice(0, 3))),
    combinations: thousands(combinations),
    odds: oddsOf(combinations),
    generic: members.at(-1),
    p: String(members.length),
    generic_deals: thousands(genericDeals),
    generic_odds: oddsOf(genericDeals),
  };
}

function showAnswer(rows) {
  const facts = factsOf(rows);
  for (const cell of document.querySelectorAll("[data-fact]")) {
    // A long number may break after a comma, and nowhere else.
    const parts = facts[cell.dataset.fact].split(/(?<=,)/);
    cell.replaceChildren(...parts.flatMap((part) => [part, document.createElement("wbr")]));
  }
  document.querySelectorAll("#grid tbody td").forEach((cell, place) => {
    cell.textContent = rows.flat()[place];
    cell.style.setProperty("--length", cell.textContent);
  });
}

function showPattern(shape, text) {
  const pattern = [...shape].sort((a, b) => b - a);
  const shapes = new Set(orders([0, 1, 2, 3]).map((suits) => suits.map((suit) => shape[suit]).join())).size;
  const hands = shape.reduce((ways, length) => ways * choose(13, length), 1n);
  const all = choose(52, 13);
  const asNumber = /^\d+$/.test(text) ? ` For dealprint number ${thousands(+text)}, type #${text}.` : "";
  if (sum(shape) !== 13) throw new BadInput(`${text} is no hand pattern: it has ${counted(sum(shape), "card")}, not 13.${asNumber}`);
  byId("pattern").textContent =
    `${textOf([pattern])} is a hand pattern. ${percent(hands * BigInt(shapes), all)} of hands have it ` +
    `(${oneIn(hands * BigInt(shapes), all)}), in any of ${shapes} orders of the suits; ` +
    `${percent(hands, all)} have it in a given order.${asNumber}`;
}

answerForm("lookup", ({ what }) => {
  const text = plain(what).replace(/^\s*\[\s*DEAL|["'“”‘’\]]/g, "").trim();
  const shape = /^\d \d{3}$/.test(text) ? null : lengthsOf(text, [4], /[\s=-]+/);
  byId("answer").hidden = byId("pattern").hidden = true;
  if (!text) return;
  if (shape) showPattern(shape, text);
  else showAnswer(resolve(text));
  byId(shape ? "pattern" : "answer").hidden = false;
});
