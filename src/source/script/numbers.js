// Makes JSON.parse and JSON.stringify keep the spelling of numbers that a script leaves alone.
//
// The script sees ordinary numbers. Beside them, the spelling of each that a float cannot give
// back is remembered: by its place, in case the object stays; and by its key and by its value, in
// case it is copied.
//
// `marked` turns those numbers in a JSON text into strings that start with `mark`,
// `unmarked` turns them back, and `oddInMessage` lists the input's.
//
// This runs for every value of an input, so it makes no object for a number.
(mark, marked, unmarked, oddInMessage) => {
  const { parse, stringify } = JSON;
  const byPlace = new WeakMap();
  // A float's first spelling, or null while it is only known to be in the input.
  let byValue;
  // Another spelling of a float that has several.
  const rivals = new Map();
  // For each key, the spelling of each float under it, or null if it has several there.
  const byKey = new Map();

  // The arrays whose items have changed places, so that a place no longer tells two rivals apart.
  const reordered = new WeakSet();
  for (const name of ["copyWithin", "reverse", "shift", "sort", "splice", "unshift"]) {
    const reorder = Array.prototype[name];
    Array.prototype[name] = function (...values) {
      if (byPlace.has(this)) reordered.add(this);
      return reorder.apply(this, values);
    };
  }

  const isLargeInteger = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);

  function remember(holder, key, value, spelling) {
    let places = byPlace.get(holder);
    if (places === undefined) byPlace.set(holder, (places = { __proto__: null }));
    places[key] = spelling;
    const first = byValue.get(value);
    if (!first) byValue.set(value, spelling);
    else if (first !== spelling) rivals.set(value, spelling);
    if (Array.isArray(holder)) return;
    let underKey = byKey.get(key);
    if (underKey === undefined) byKey.set(key, (underKey = new Map()));
    const earlier = underKey.get(value);
    if (earlier !== spelling) underKey.set(value, earlier === undefined ? spelling : null);
  }

  // Gives what the parsed `value` stands for.
  function restored(holder, key, value) {
    if (typeof value === "number") {
      // An ordinary number must not be taken for an odd one of the same value.
      if (byValue.has(value)) remember(holder, key, value, String(value));
      return value;
    }
    if (typeof value !== "string" || !value.startsWith(mark)) return value;
    const spelling = value.slice(mark.length);
    const number = +spelling;
    remember(holder, key, number, spelling);
    return number;
  }

  function restoreAll(holder) {
    const keys = Array.isArray(holder) ? undefined : Object.keys(holder);
    for (let at = 0, count = (keys ?? holder).length; at < count; at++) {
      const key = keys ? keys[at] : at;
      const value = holder[key];
      if (typeof value === "object" && value !== null) restoreAll(value);
      else holder[key] = restored(holder, key, value);
    }
    return holder;
  }

  function spellingOf(holder, key, value) {
    const first = byValue.get(value);
    if (!first) return undefined;
    const inPlace = byPlace.get(holder)?.[key];
    const mayHaveMoved = reordered.has(holder) && isLargeInteger(value);
    if (inPlace !== undefined && Object.is(+inPlace, value) && !mayHaveMoved) return inPlace;
    const underKey = byKey.get(key)?.get(value);
    if (underKey) return underKey;
    const rival = rivals.get(value);
    if (rival !== undefined && isLargeInteger(value)) {
      throw new RangeError(
        `${first} and ${rival} are one number to JavaScript, so a copy of either cannot be ` +
          "told from the other; change the parsed objects in place, or work on the text",
      );
    }
    // Under another key, a small whole number is likelier a count than a copy of `2.0`, and NaN a
    // failed sum.
    const mayBeComputed = Number.isSafeInteger(value) || Number.isNaN(value);
    return rival === undefined && !mayBeComputed ? first : undefined;
  }

  JSON.parse = (text, reviver) => {
    if (byValue === undefined) {
      byValue = new Map();
      for (const spelling of oddInMessage()) byValue.set(+spelling, null);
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
    if (json === undefined) return json;
    if (Array.isArray(replacer)) json = stringify(parse(json), replacer, indent);
    return unmarked(json);
  };
};
