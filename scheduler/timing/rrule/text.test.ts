import { expect, test } from "vitest";
import { specWith, timingWith } from "../../../test/timings.ts";
import { listTicks, timingFaults, type TimingSpec } from "../index.ts";

const timeZone = "Europe/Paris";
const anchor = Date.parse("2027-01-06T15:20:00Z");
const ticksOf = (rrule: string, rest: Partial<TimingSpec> = {}, count = 4) =>
  listTicks(timingWith({ rrule, timeZone, anchor, ...rest }), 0, Infinity, count).map((tick) =>
    new Date(tick).toISOString().slice(0, 16),
  );

const start = "DTSTART;TZID=Europe/Paris:20270104T090000";
const rule = "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO";

test.each([
  `${start}\nRRULE:${rule}`,
  `\uFEFF${start}\r\nRRULE:${rule};\r\n`,
  `RRULE:${rule}\r${start}`,
  `${start} RRULE:${rule}`,
  `${start}\\nRRULE:${rule}`,
  `\n    ${start}\n    RRULE:${rule}\n  `,
  `${start}\n${rule}`,
  `${start}\nRRULE:${rule}`.toLowerCase(),
  `DTSTART;VALUE=DATE-TIME;TZID="Europe/Paris":2027\r\n 0104T090000\r\nRRULE:FREQ=WEEKLY;INTER\r\n\tVAL=2; BYDAY=MO`,
  `DTSTART:20270104T080000Z\nRRULE:${rule}`,
  `DTSTART:20270104T090000\nRRULE:${rule}`,
  `DTSTART;VALUE=DATE:20270104\nRRULE:${rule};BYHOUR=9`,
  `${rule};DTSTART=20270104T080000Z`,
  `BEGIN:VTIMEZONE\nRRULE:FREQ=YEARLY\nEND:VTIMEZONE\nBEGIN:VEVENT\nSUMMARY:Review\n${start}\nDTEND:20270104T100000\nRRULE:${rule}\nEND:VEVENT`,
])("%j is every other Monday at 09:00", (text) => {
  expect(ticksOf(text)).toEqual([
    "2027-01-04T08:00",
    "2027-01-18T08:00",
    "2027-02-01T08:00",
    "2027-02-15T08:00",
  ]);
});

test("it starts at startAt, or else at midnight of the day on which it was first stored", () => {
  expect(ticksOf("FREQ=DAILY;INTERVAL=2", {}, 2)).toEqual(["2027-01-05T23:00", "2027-01-07T23:00"]);
  expect(ticksOf("FREQ=DAILY;INTERVAL=2", { startAt: anchor }, 2)).toEqual([
    "2027-01-06T15:20",
    "2027-01-08T15:20",
  ]);
  expect(ticksOf(`${start}\n${rule}`, { startAt: anchor }, 1)).toEqual(["2027-01-18T08:00"]);
});

test("EXDATE and RDATE take instants, wall times of any zone, and whole days", () => {
  const text = [
    `${start}\nRRULE:FREQ=DAILY;COUNT=6`,
    "EXDATE:20270105T080000Z,20270106T090000",
    "EXDATE;TZID=America/New_York:20270107T030000",
    "EXDATE;VALUE=DATE:20270108",
    "RDATE;VALUE=PERIOD:20270201T120000Z/PT1H",
    "RDATE;VALUE=DATE:20270301,20270109",
  ].join("\n");
  expect(ticksOf(text, {}, 9)).toEqual([
    "2027-01-04T08:00",
    "2027-01-09T08:00",
    "2027-02-01T12:00",
    "2027-03-01T08:00",
  ]);
});

test.each(["20270106", "20270106T090000", "20270106T080000Z"])(
  "UNTIL=%s includes that day's tick",
  (until) => {
    expect(ticksOf(`${start}\nRRULE:FREQ=DAILY;UNTIL=${until}`)).toHaveLength(3);
  },
);

test("a secondly rule is as near at hand after a century as at its start", () => {
  const timing = timingWith({ rrule: "DTSTART:20000101T000000Z\nRRULE:FREQ=SECONDLY;INTERVAL=7" });
  const tick = timing.next(Date.UTC(2150, 0))!;
  expect([
    (tick - Date.UTC(2000, 0)) % 7000,
    tick - timing.previous(tick)!,
    tick - Date.UTC(2150, 0) <= 7000,
  ]).toEqual([0, 7000, true]);
});

test.each([
  ["FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", /no occurrence/],
  ["FREQ=SECONDLY;BYMONTH=4;BYMONTHDAY=31", /no occurrence/],
  ["FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", /no occurrence/],
  ["FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6", /no occurrence/],
  ["FREQ=HOURLY;BYSETPOS=2", /no occurrence/],
  [`${start}\nRRULE:FREQ=DAILY;INTERVAL=7;BYDAY=TU`, /no occurrence/],
  [`${start}\nRRULE:FREQ=DAILY;UNTIL=20260101`, /no occurrence/],
  ["FREQ=SECONDLY;COUNT=999999999999", /COUNT.*1 to 10,000\. For more, use UNTIL/],
  ["FREQ=DAILY;INTERVAL=0", /INTERVAL has "0"/],
  ["FREQ=DAILY;BYHOUR=9am", /BYHOUR has "9AM"/],
  ["FREQ=MONTHLY;BYMONTHDAY=0", /1 to 31, or -1 to -31/],
  ["FREQ=WEEKLY;BYDAY=MON", /weekdays are MO/],
  ["FREQ=WEEKLY;BYDAY=2MO", /number in BYDAY does not go with FREQ=WEEKLY/],
  ["FREQ=DAILY;BYHOURS=9", /"BYHOURS", which is not/],
  ["FREQ=DAILY;BYHOUR=9;BYHOUR=10", /BYHOUR twice/],
  ["FREQ=DAILY;COUNT=2;UNTIL=20300101", /COUNT or by UNTIL/],
  ["FREQ=DAILY;UNTIL=2030-01-01", /real date/],
  ["BYHOUR=9", /needs a FREQ/],
  ["0 9 * * *", /not one of FREQ/],
  ["DTSTART:20270230T090000\nRRULE:FREQ=DAILY", /real date/],
  ["DTSTART;TZID=Romance Standard Time:20270104T090000\nRRULE:FREQ=DAILY", /IANA name/],
  [
    "DTSTART;TZID=Asia/Tokyo:20270104T090000\nRRULE:FREQ=DAILY",
    /DTSTART is in Asia\/Tokyo, but timeZone is Europe\/Paris/,
  ],
  ["RRULE:FREQ=DAILY\nEXRULE:FREQ=WEEKLY", /line "EXRULE"/],
  [start, /no RRULE/],
  [`FREQ=DAILY${" ".repeat(20_000)}`, /longer than/],
])("%j is refused", (rrule, message) => {
  expect(timingFaults(specWith({ rrule, timeZone })).map((fault) => fault.message)).toEqual([
    expect.stringMatching(message),
  ]);
});

test.each([
  ["FREQ=WEEKLY;INTERVAL=2;BYDAY=MO;BYHOUR=9", "At 09:00 AM, every 2 weeks on Monday"],
  ["FREQ=WEEKLY", "At 12:00 AM, every week on Wednesday"],
  [
    "FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9,17;COUNT=10",
    "At 09:00 AM and 05:00 PM, every day on weekdays, 10 times",
  ],
  ["FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17", "At 05:00 PM, every month on the last weekday"],
  [
    "FREQ=MONTHLY;BYDAY=MO;BYHOUR=9,17;BYSETPOS=1",
    "At 09:00 AM and 05:00 PM, every month on Monday, only the 1st of each month",
  ],
  ["FREQ=MONTHLY;BYMONTHDAY=15,-1", "At 12:00 AM, every month on the 15th and last day"],
  ["FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13", "At 12:00 AM, every month on the 13th if it is a Friday"],
  [
    "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH;UNTIL=20301231",
    "At 12:00 AM, every year on the 4th Thursday in November, until Tue 31 Dec 2030",
  ],
  [
    "FREQ=MINUTELY;INTERVAL=20;BYHOUR=9,10,11;BYDAY=SA",
    "Every 20 minutes, between 09:00 AM and 11:59 AM, on Saturday",
  ],
  ["FREQ=HOURLY;INTERVAL=5", "Every 5 hours"],
  ["FREQ=HOURLY;BYMINUTE=30\nEXDATE:20270109", "Every hour, at 30 minutes past the hour, except 1 date"],
])("%j reads as %s", (rrule, reading) => {
  expect(timingWith({ rrule, anchor }).describe()).toBe(reading);
});
