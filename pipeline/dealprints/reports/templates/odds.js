// The look-ups of splits, points, suit combinations and auctions.

function wholeNumber(text, what, least, most) {
  if (!/^\d+$/.test(text) || text < least || text > most)
    throw new BadInput(`Give ${what} as a whole number from ${least} to ${most}.`);
  return +text;
}

function meter(share) {
  const bar = element("i");
  bar.style.setProperty("--size", share);
  return bar;
}

answerForm("suit_splits", (fields) => {
  const missing = wholeNumber(fields.missing, "the missing cards", 1, 13);
  const west = wholeNumber(fields.west, "West's vacant places", 0, 13);
  const east = wholeNumber(fields.east, "East's vacant places", 0, 13);
  if (missing > west + east) throw new BadInput("There are more missing cards than vacant places.");
  const total = choose(west + east, missing);
  const ways = (held) => choose(west, held) * choose(east, missing - held);
  const possible = Array.from({ length: missing + 1 }, (_, n) => missing - n).filter(ways);
  const most = Math.max(...possible.map((held) => Number(ways(held))));
  const rows = possible.map((held) => [
    `${held}-${missing - held}`,
    percent(ways(held), total),
    meter(Number(ways(held)) / most),
    2 * held === missing ? "" : percent(ways(held) + ways(missing - held), total),
  ]);
  const columns = [["West-East", ""], ["Chance", "number"], ["", "meter"], ["Either way", "number"]];
  const card = `Any one missing card is with West ${percent(BigInt(west), BigInt(west + east))} of the time.`;
  return [tableOf(columns, rows), element("p", "soft", card)];
});

// A box may hold a whole range, as players write it: 15-17, 15+, 10 or fewer.
function rangeOf(typed) {
  const text = plain(typed).replace(/\s/g, "");
  const [, least, most] = text.match(/^(\d+)(?:-|:|TO|\.\.)(\d+)$/) ?? [];
  if (least) return [least, most];
  if (/^(\d+(\+|ORMORE)|(>=|≥)\d+)$/.test(text)) return [text.match(/\d+/)[0], "40"];
  if (/^(\d+OR(FEWER|LESS)|(<=|≤)\d+)$/.test(text)) return ["0", text.match(/\d+/)[0]];
}

answerForm("points", (fields, data) => {
  const choices = JSON.parse(data.counts);
  if (!Object.hasOwn(choices, fields.of)) throw new BadInput("Choose whose points to count.");
  const typed = [fields.from.trim(), fields.to.trim()];
  const ranges = typed.map(rangeOf).filter(Boolean);
  if (ranges.length > 1 || !typed.some(Boolean)) throw new BadInput("Give one range of points, such as 15 to 17, or 15+.");
  const [from, to] = (ranges[0] ?? [typed[0] || "0", typed[1] || "40"])
    .map((text) => wholeNumber(text, "the points", 0, 40))
    .sort((a, b) => a - b);
  const counts = Object.entries(choices[fields.of]);
  const within = (least, most) =>
    counts.reduce((total, [hcp, count]) => total + (least <= hcp && hcp <= most ? BigInt(count) : 0n), 0n);
  const [count, total] = [within(from, to), within(0, 40)];
  const range = from === to ? `exactly ${from}` : to === 40 ? `${from} or more` : `${from} to ${to}`;
  const unit = total === choose(52, 13) ? "hands" : "deals";
  const exactly = `${thousands(count)} of ${thousands(total)} ${unit}`.split(/(?<=,)/);
  return [
    element("p", "", element("strong", "", percent(count, total)), ` (${oneIn(count, total)}) that ${fields.of} has ${range} point${from === 1 && to === 1 ? "" : "s"}.`),
    element("p", "soft", ...exactly.flatMap((part) => [part, element("wbr")])),
  ];
});

// Suit combinations. The catalogue names the cards down to the eight; the six below it are x.

const SPOTS = RANKS.slice(7);
const OPPOSITE = { North: "South", South: "North", West: "East", East: "West" };

function holdingOf(typed, seat) {
  const cards = [...plain(typed).replace(/^\s*[SHDC♠♥♦♣♤♡♢♧]:?|[\s,\ufe0f]/g, "").replaceAll("10", "T").replace(/^(-|VOID)$/, "")];
  for (const [place, card] of cards.entries()) {
    if (!`${RANKS}X`.includes(card)) throw new BadInput(`“${card}” in ${seat}'s hand is not a card: use ${RANKS} and x.`);
    if (card !== "X" && cards.indexOf(card) < place) throw new BadInput(`The ${card} is named twice in ${seat}'s hand.`);
  }
  return cards;
}

// The two hands as the catalogue has them and card by card, whether it has South's first, and whether a spot card was lowered.
function listed(north, south) {
  const both = north.find((card) => card !== "X" && south.includes(card));
  if (both) throw new BadInput(`The ${both} is in both hands.`);
  const count = north.length + south.length;
  if (count < 1 || count > 13) throw new BadInput(`Give from 1 to 13 cards in all, not ${count}.`);
  // Each x is the lowest card left, and the longer hand has the higher ones.
  const free = [...RANKS].filter((card) => !north.includes(card) && !south.includes(card));
  const dealt = (hand) => hand.map((card) => (card === "X" ? free.pop() : card));
  const hands = south.length > north.length ? [north, south].map(dealt) : [south, north].map(dealt).reverse();
  const places = hands.map((hand) => hand.map((card) => RANKS.indexOf(card)).sort((a, b) => a - b));
  const texts = places.map((hand) => hand.map((place) => (SPOTS.includes(RANKS[place]) ? "x" : RANKS[place])).join("") || "-");
  const turned = (south.length - north.length || places[0][0] - places[1][0]) > 0;
  const lowered = hands.flat().some((card) => SPOTS.includes(card) && RANKS.indexOf(card) < RANKS.indexOf(free.at(-1)));
  const spelled = places.map((hand) => hand.map((place) => RANKS[place]).join("") || "-");
  return { texts, spelled, turned, lowered };
}

// A line's sentences, and its cases as lists within lists.
function wordsOf(line) {
  const open = [element("div")];
  for (const text of line.split("\n")) {
    const [, indent, dash, sentence] = text.match(/^( *)(- )?(.*)$/);
    open.length = indent.length / 2 + 1;
    const parent = open.at(-1);
    if (dash && !parent.lastElementChild?.matches("ul")) parent.append(element("ul"));
    open.push(element(dash ? "li" : "p", "", sentence));
    (dash ? parent.lastElementChild : parent).append(open.at(-1));
  }
  return open[0];
}

answerFromTable("suit_combinations", (catalogue, fields, data) => {
  const { texts, spelled, turned, lowered } = listed(holdingOf(fields.north, "North"), holdingOf(fields.south, "South"));
  const key = turned ? [...texts].reverse() : texts;
  const seated = (text) => (turned ? text.replace(/North|South|West|East/g, (seat) => OPPOSITE[seat]) : text);
  const rows = (catalogue.holdings[key.join(" ")] ?? []).map((number, before) => {
    const [ways, line] = catalogue.answers[number];
    const atLeast = lowered && ways < data.defences ? "at least " : "";
    const chance = atLeast + percent(BigInt(ways), BigInt(data.defences));
    return [counted(before + 1, "trick"), chance, wordsOf(seated(catalogue.lines[line]))];
  });
  const looked = `${texts[0]} in North, ${texts[1]} in South.`;
  const most = rows.length < key[0].length ? ` No line takes ${rows.length ? `more than ${rows.length}` : "a trick"}${lowered ? " with those" : ""}.` : "";
  const heading = lowered
    ? [
        `The page does not hold your spot cards, so it looked up ${looked}${most} `,
        "Yours make at least as much, perhaps by another line. For the exact answer, run ",
        element("code", "", `dealprints suit ${spelled.join(" ")}`),
      ]
    : [looked + most];
  const table = tableOf([["Goal", ""], ["Chance", "number"], ["Line", ""]], rows.reverse(), "wordy");
  return [element("p", lowered ? "caution" : "", ...heading), ...(rows.length ? [table] : [])];
});

// Auctions. The table writes them with the opponents' passes: 1NT-P-2C.

const SYMBOLS = { S: "♠", H: "♥", D: "♦", C: "♣" };

function ourCalls(typed) {
  const text = plain(typed).replace(/[♠♥♦♣]/g, (symbol) => "SHDC"["♠♥♦♣".indexOf(symbol)]).replace(/[\s,;:()\ufe0f-]/g, "");
  const words = text.match(/[1-7](?:NT?|[SHDC])|P(?:ASS)?/g) ?? [];
  if (words.join("") !== text) throw new BadInput("Write the calls as in 1NT-P-2C, or just 1NT 2C.");
  const calls = words.map((word) => word.replace("PASS", "P").replace(/N$/, "NT"));
  return calls.every((call, turn) => turn % 2 === 0 || call === "P") ? calls.filter((_, turn) => turn % 2 === 0) : calls;
}

function callButton(label, auction) {
  const name = label === "P" ? "Pass" : label.replace(/(?<=^\d)[SHDC]$/, (suit) => SYMBOLS[suit]);
  const value = String(new URLSearchParams({ auction }));
  return Object.assign(element("button", /[♥♦]/.test(name) ? "red" : "", name), { type: "button", value });
}

answerFromTable("auctions", (trees, { system, auction: typed }) => {
  if (!Object.hasOwn(trees, system)) throw new BadInput("Choose a system.");
  const rows = trees[system].map(([parent, auction, meaning, share, chance]) => ({ parent, auction, meaning, share, chance }));
  const after = (auction) => rows.filter((row) => row.parent === auction);
  const button = ({ auction }) => callButton(auction.split("-").at(-1), auction);
  const seat = (turn) => (turn % 2 ? "North" : "South");
  const beyond = (auction) => `For rarer auctions than the page holds, run: dealprints system tree ${system} ${auction}`;

  const path = [];
  for (const call of ourCalls(typed)) {
    const before = path.at(-1)?.auction ?? "";
    const row = after(before).find(({ auction }) => auction.split("-").at(-1) === call);
    if (!row && after(before).length) throw new BadInput(`In ${system}, ${seat(path.length)} never calls ${call} ${before ? `after ${before}` : "first"}.`);
    if (!row) throw new BadInput(isOver(before) ? `The auction ends at ${before}.` : beyond(before));
    path.push(row);
  }
  const last = path.at(-1)?.auction ?? "";
  const shown = path.map((row, turn) => element("li", "", `${seat(turn)} `, button(row), ` ${row.meaning}`));
  const start = element("p", "", callButton("Start again", ""), ` ${path.at(-1)?.chance} of all deals begin like this.`);
  const next = after(last).map((row) => [button(row), row.meaning, row.share, row.chance]);
  const columns = [[seat(path.length), ""], ["Shows", ""], ["Share", "number"], ["Of all", "number"]];
  const ending = element("p", "soft", isOver(last) ? "The auction is over." : beyond(last));
  return [...(last ? [start, element("ol", "", ...shown)] : []), next.length ? tableOf(columns, next) : ending];
});

function isOver(auction) {
  return /-P-P$/.test(auction);
}
