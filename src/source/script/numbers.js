// Makes JSON.parse and JSON.stringify keep the spelling of numbers that a script leaves alone.
//
// The script sees ordinary numbers. Beside them, the spelling of each that a float cannot give
// back is remembered: by its place, in case the object stays; and by its key and by its value, in
// case it is copied.
//
// `marked` turns those numbers in a JSON text into strings that start with `mark`, and
// `oddInMessage` lists the input's.
(mark, marked, oddInMessage) => {
  const { parse, stringify } = JSON;
  const marks = new RegExp(`"${mark}([^"]*)"`, "g");
  const byPlace = new WeakMap();
  // For each float, its spellings in all and under each key. Two are enough to know of a doubt.
  let byValue;

  const isLargeInteger = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);
  const add = (spellings, spelling) => {
    if (spellings.length < 2 && spellings[0] !== spelling) spellings.push(spelling);
  };

  function knownOf(value) {
    if (!byValue.has(value)) byValue.set(value, { all: [], byKey: new Map() });
    return byValue.get(value);
  }

  function remember(holder, key, value, spelling) {
    if (!byPlace.has(holder)) byPlace.set(holder, Object.create(null));
    byPlace.get(holder)[key] = spelling;
    const known = knownOf(value);
    add(known.all, spelling);
    if (Array.isArray(holder)) return;
    if (!known.byKey.has(key)) known.byKey.set(key, []);
    add(known.byKey.get(key), spelling);
  }

  // Gives what the parsed `value` stands for.
  function restored(holder, key, value) {
    if (typeof value === "string" && value.startsWith(mark)) {
      const spelling = value.slice(mark.length);
      remember(holder, key, Number(spelling), spelling);
      return Number(spelling);
    }
    // An ordinary number must not be taken for an odd one of the same value.
    if (typeof value === "number" && byValue.has(value)) remember(holder, key, value, String(value));
    return value;
  }

  function restoreAll(holder) {
    for (const key of Object.keys(holder)) {
      const value = holder[key];
      if (typeof value === "object" && value !== null) restoreAll(value);
      else holder[key] = restored(holder, key, value);
    }
    return holder;
  }

  function spellingOf(holder, key, value) {
    const known = byValue.get(value);
    if (known === undefined) return undefined;
    const inPlace = byPlace.get(holder)?.[key];
    if (inPlace !== undefined && Object.is(Number(inPlace), value)) return inPlace;
    const underKey = known.byKey.get(key);
    if (underKey?.length === 1) return underKey[0];
    if (isLargeInteger(value) && known.all.length > 1) {
      throw new RangeError(
        `${known.all.join(" and ")} are one number to JavaScript, so a copy of either cannot be ` +
          "told from the other; change the parsed objects in place, or work on the text",
      );
    }
    // Under another key, a small whole number is likelier a count than a copy of `2.0`, and NaN a
    // failed sum.
    const mayBeComputed = Number.isSafeInteger(value) || Number.isNaN(value);
    return known.all.length === 1 && !mayBeComputed ? known.all[0] : undefined;
  }

  JSON.parse = (text, reviver) => {
    if (byValue === undefined) {
      byValue = new Map();
      for (const spelling of oddInMessage()) knownOf(Number(spelling));
    }
    text = String(text);
    const withMarks = text.isWellFormed() ? marked(text) : undefined;
    if (withMarks === undefined && byValue.size === 0) return parse(text, reviver);
    if (typeof reviver !== "function") return restoreAll({ "": parse(withMarks ?? text) })[""];
    return parse(withMarks ?? text, function (key, value, context) {
      const own = restored(this, key, value);
      const source = typeof own === typeof value ? context : { source: value.slice(mark.length) };
      return reviver.call(this, key, own, source);
    });
  };

  JSON.stringify = (root, replacer, indent) => {
    if (!byValue?.size) return stringify(root, replacer, indent);
    function withMark(key, value) {
      if (typeof replacer === "function") value = replacer.call(this, key, value);
      const spelling = typeof value === "number" ? spellingOf(this, key, value) : undefined;
      return spelling === undefined ? value : mark + spelling;
    }
    let json = stringify(root, withMark, indent);
    if (Array.isArray(replacer) && json !== undefined) json = stringify(parse(json), replacer, indent);
    return json?.replace(marks, "$1");
  };
};
