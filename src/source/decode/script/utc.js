// Makes UTC the local time of Date, so that a script gives the same rows on every machine. The
// engine asks the system for the zone, and has no setting for it.
(() => {
  const Native = Date;
  const { parse } = Native;
  /** @typedef {(this: Date, ...values: number[]) => unknown} Method */
  const methods = /** @type {Record<string, Method>} */ (/** @type {unknown} */ (Native.prototype));

  for (const unit of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    methods[`get${unit}`] = methods[`getUTC${unit}`];
    methods[`set${unit}`] = methods[`setUTC${unit}`];
  }
  methods.getDay = methods.getUTCDay;
  methods.getYear = function () {
    return this.getUTCFullYear() - 1900;
  };
  methods.setYear = function (year) {
    return this.setUTCFullYear(year >= 0 && year < 100 ? 1900 + Number(year) : year);
  };
  methods.getTimezoneOffset = function () {
    return Number.isNaN(this.getTime()) ? NaN : 0;
  };

  /** @type {(number: number) => string} */
  const twoDigits = (number) => String(number).padStart(2, "0");
  /** @type {Record<string, (date: Date) => string>} The engine's own spellings. */
  const spellings = {
    toDateString(date) {
      const [weekday, day, month, year] = date.toUTCString().split(/,? /);
      return `${weekday} ${month} ${day} ${year}`;
    },
    toTimeString: (date) => `${date.toUTCString().split(" ")[4]} GMT+0000`,
    toString: (/** @type {Date} */ date) => `${date.toDateString()} ${date.toTimeString()}`,
    toLocaleDateString: (date) =>
      `${twoDigits(date.getMonth() + 1)}/${twoDigits(date.getDate())}/${date.toUTCString().split(" ")[3]}`,
    toLocaleTimeString(date) {
      const parts = [((date.getHours() + 11) % 12) + 1, date.getMinutes(), date.getSeconds()];
      return `${parts.map(twoDigits).join(":")} ${date.getHours() < 12 ? "AM" : "PM"}`;
    },
    toLocaleString: (/** @type {Date} */ date) =>
      `${date.toLocaleDateString()}, ${date.toLocaleTimeString()}`,
  };
  for (const [name, spell] of Object.entries(spellings)) {
    methods[name] = function () {
      return Number.isNaN(this.getTime()) ? "Invalid Date" : spell(this);
    };
  }

  const isoDate = /^([+-]\d\d)?\d{4}(-\d\d){0,2}$/;
  const isoLocalTime = /^([+-]\d\d)?\d{4}(-\d\d){0,2}T[\d:.,]+$/;
  const zone = /(?<![a-z])(Z|UTC?|GMT|[ECMP][SD]T|[WCE]ES?T)(?![a-z])|:[\d.]+\s*([ap]m)?\s*[+-]\d/i;

  /** @type {(value: unknown) => number} */
  function parseInUtc(value) {
    const text = String(value);
    if (isoLocalTime.test(text)) return parse(`${text}Z`);
    const hasZone = isoDate.test(text) || zone.test(text.replace(/\(.*\)/, ""));
    return parse(hasZone ? text : `${text} Z`);
  }

  const InUtc = new Proxy(Native, {
    apply: () => new Native().toString(),
    construct(_, parts, kind) {
      if (parts.length > 1) {
        return Reflect.construct(Native, [Reflect.apply(Native.UTC, Native, parts)], kind);
      }
      const isText = typeof parts[0] === "string" || parts[0] instanceof String;
      return Reflect.construct(Native, isText ? [parseInUtc(parts[0])] : parts, kind);
    },
  });
  Native.parse = parseInUtc;
  Native.prototype.constructor = InUtc;
  globalThis.Date = InUtc;
})();
