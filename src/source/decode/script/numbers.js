// Makes JSON.parse and JSON.stringify keep the spelling of numbers that a script leaves alone.
//
// The script sees ordinary numbers. Beside them, the spelling of each that a float cannot give
// back is remembered: by its place, in case the object stays; and by its key and by its value, in
// case it is copied. This runs for every value of an input, so it makes no object for a number.

/** @typedef {Record<string | number, unknown>} Holder An object or an array. */

/**
 * @param {string} mark
 * @param {(json: string) => string | undefined} marked Makes odd numbers strings that start with `mark`.
 * @param {(json: string) => string} unmarked Turns them back.
 * @param {() => string[]} oddInMessage Each odd spelling of the input.
 * @param {(value: number) => boolean} isHeldAsInteger The engine holds a small whole number as an
 *   integer or as a float, and a copy is held as its original. That tells `20` from `20.00`.
 */
(mark, marked, unmarked, oddInMessage, isHeldAsInteger) => {
  const { parse, stringify } = JSON;
  /** @type {WeakMap<Holder, Record<string | number, string | undefined>>} */
  const byPlace = new WeakMap();
  /** @type {Map<number, string | null>} A float's first spelling; null until that is parsed. */
  const byValue = new Map();
  /** @type {Map<number, string>} Another spelling of a float that has several. */
  const rivals = new Map();
  /** @type {Map<string | number, Map<number, string | null>>} Null where a key has several. */
  const byKey = new Map();
  /** @type {Map<number, string>} For a float that stands for two large integers, both of them. */
  const contested = new Map();
  /** @type {WeakMap<() => unknown, string>} The spelling behind the getter of each of those. */
  const byGetter = new WeakMap();
  let hasReadMessage = false;

  /** @type {(value: number) => boolean} */
  const isLargeInteger = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);

  function readMessage() {
    hasReadMessage = true;
    /** @type {Map<number, string>} */
    const large = new Map();
    for (const spelling of oddInMessage()) {
      const value = +spelling;
      byValue.set(value, null);
      if (!isLargeInteger(value)) continue;
      if (large.has(value)) contested.set(value, `${large.get(value)} and ${spelling}`);
      large.set(value, spelling);
    }
  }

  /** @type {(holder: Holder, key: string | number, value: number, spelling: string) => void} */
  function remember(holder, key, value, spelling) {
    let places = byPlace.get(holder);
    if (places === undefined) {
      places = /** @type {Record<string, string>} */ (Object.create(null));
      byPlace.set(holder, places);
    }
    places[key] = spelling;
    const first = byValue.get(value);
    if (!first) {
      byValue.set(value, spelling);
    } else if (first !== spelling) {
      rivals.set(value, spelling);
      // JSON inside a string shows its numbers only now.
      if (isLargeInteger(value)) contested.set(value, `${first} and ${spelling}`);
    }
    if (Array.isArray(holder)) return;
    let underKey = byKey.get(key);
    if (underKey === undefined) {
      underKey = new Map();
      byKey.set(key, underKey);
    }
    const earlier = underKey.get(value);
    if (earlier !== spelling) underKey.set(value, earlier === undefined ? spelling : null);
  }

  /**
   * Gives what the parsed `value` stands for.
   * @type {(holder: Holder, key: string | number, value: unknown) => unknown}
   */
  function restored(holder, key, value) {
    if (typeof value === "number") {
      // An ordinary number must not be taken for an odd one of the same value.
      if (!byValue.has(value)) return value;
      const integer = value | 0;
      if (integer === value) return integer;
      remember(holder, key, value, String(value));
      return value;
    }
    if (typeof value !== "string" || !value.startsWith(mark)) return value;
    const spelling = value.slice(mark.length);
    const number = +spelling;
    remember(holder, key, number, spelling);
    // A sum of floats is held as a float.
    return Number.isInteger(number) && isHeldAsInteger(number) ? number - 0.5 + 0.5 : number;
  }

  /**
   * Makes a contested number a getter, which any assignment removes. Its value could not show one.
   * @type {(holder: Holder, key: string | number, value: number, spelling: string) => void}
   */
  function watch(holder, key, value, spelling) {
    const usual = { enumerable: true, configurable: true };
    const get = () => value;
    /** @type {(other: unknown) => void} */
    const set = (other) => {
      Object.defineProperty(holder, key, { ...usual, writable: true, value: other });
    };
    byGetter.set(get, spelling);
    Object.defineProperty(holder, key, { ...usual, get, set });
  }

  /** @type {(holder: Holder) => Holder} */
  function restoreAll(holder) {
    const keys = Array.isArray(holder) ? undefined : Object.keys(holder);
    const count = Number((keys ?? holder).length);
    for (let at = 0; at < count; at++) {
      const key = keys ? keys[at] : at;
      const value = holder[key];
      if (typeof value === "object" && value !== null) {
        restoreAll(/** @type {Holder} */ (value));
        continue;
      }
      const own = restored(holder, key, value);
      holder[key] = own;
      if (typeof value === "string" && typeof own === "number" && contested.has(own)) {
        watch(holder, key, own, value.slice(mark.length));
      }
    }
    return holder;
  }

  /** @type {(holder: Holder, key: string, value: number) => string} */
  function spellingOfContested(holder, key, value) {
    const getter = Object.getOwnPropertyDescriptor(holder, key)?.get;
    const spelling = getter && byGetter.get(getter);
    if (spelling !== undefined) return spelling;
    throw new RangeError(
      `${contested.get(value)} are one number to JavaScript, so a copy of either cannot be ` +
        "told from the other; leave both under their own keys, or work on the text",
    );
  }

  /** @type {(holder: Holder, key: string, value: number) => string | undefined} */
  function spellingOf(holder, key, value) {
    const first = byValue.get(value);
    if (!first || isHeldAsInteger(value)) return undefined;
    if (contested.has(value)) return spellingOfContested(holder, key, value);
    const inPlace = byPlace.get(holder)?.[key];
    if (inPlace !== undefined && Object.is(+inPlace, value)) return inPlace;
    const underKey = byKey.get(key)?.get(value);
    if (underKey) return underKey;
    // Under another key, NaN is likelier a failed sum than a copy.
    return rivals.has(value) || Number.isNaN(value) ? undefined : first;
  }

  /** @typedef {(this: Holder, key: string, value: unknown, context: {source?: string}) => unknown} Reviver */
  /** @typedef {(this: Holder, key: string, value: unknown) => unknown} Replacer */

  /** @type {(json: string, reviver?: Reviver) => unknown} */
  JSON.parse = (json, reviver) => {
    if (!hasReadMessage) readMessage();
    const text = String(json);
    const withMarks = text.isWellFormed() ? marked(text) : undefined;
    if (withMarks === undefined && byValue.size === 0) return parse(text, reviver);
    if (typeof reviver !== "function") return restoreAll({ "": parse(withMarks ?? text) })[""];
    /** @type {Reviver} */
    const withoutMark = function (key, value, context) {
      const own = restored(this, key, value);
      const wasMarked = typeof own !== typeof value;
      const source = wasMarked ? { source: String(value).slice(mark.length) } : context;
      return reviver.call(this, key, own, source);
    };
    return parse(withMarks ?? text, withoutMark);
  };

  /** @type {(root: unknown, replacer?: Replacer | (string | number)[] | null, indent?: string | number) => string} */
  JSON.stringify = (root, replacer, indent) => {
    if (byValue.size === 0) return stringify(root, /** @type {Replacer} */ (replacer), indent);
    /** @type {Replacer} */
    const withMark = function (key, own) {
      const value = typeof replacer === "function" ? replacer.call(this, key, own) : own;
      const spelling = typeof value === "number" ? spellingOf(this, key, value) : undefined;
      return spelling === undefined ? value : mark + spelling;
    };
    const json = stringify(root, withMark, indent);
    if (json === undefined) return json;
    return unmarked(Array.isArray(replacer) ? stringify(parse(json), replacer, indent) : json);
  };
};
