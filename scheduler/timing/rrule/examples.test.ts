// Every example of RFC 5545, section 3.8.5.3. The rules and their occurrences are the RFC's.
import { expect, test } from "vitest";
import { dayMs, timingWith, wallAt } from "../../../test/timings.ts";
import { listTicks } from "../index.ts";

const timeZone = "America/New_York";

/** "1997-09:2,9 10:1-3 1998-01:5" gives those dates, each at 09:00. A final "…" says that more follow. */
function datesIn(text: string) {
  let year = "";
  return text
    .replace(" …", "")
    .split(" ")
    .flatMap((group) => {
      const [, newYear = year, month, days] = /^(?:(\d{4})-)?(\d\d):(.*)$/.exec(group)!;
      year = newYear;
      return days!.split(",").flatMap((run) => {
        const [first, last = first] = run.split("-").map(Number);
        return Array.from(
          { length: last! - first! + 1 },
          (_, index) => `${year}-${month}-${`${first! + index}`.padStart(2, "0")}T09:00`,
        );
      });
    });
}

function occurrences(start: string, rule: string, count: number) {
  const timing = timingWith({ timeZone, rrule: `DTSTART;TZID=${timeZone}:${start}T090000\r\n${rule}` });
  const ticks = listTicks(timing, 0, Infinity, count);
  expect(ticks.map((tick) => timing.previous(tick))).toEqual([null, ...ticks.slice(0, -1)]);
  return ticks.map((tick) => new Date(wallAt(timeZone, tick)).toISOString().slice(0, 16));
}

const january = "1998-01:1-31 1999-01:1-31 2000-01:1-31";
const fiveWeeks = "1997-09:2,4,9,11,16,18,23,25,30 10:2";

test.each([
  ["19970902", "FREQ=DAILY;COUNT=10", "1997-09:2-11"],
  ["19970902", "FREQ=DAILY;UNTIL=19971224T000000Z", "1997-09:2-30 10:1-31 11:1-30 12:1-23"],
  [
    "19970902",
    "FREQ=DAILY;INTERVAL=2",
    "1997-09:2,4,6,8,10,12,14,16,18,20,22,24,26,28,30 10:2,4,6,8,10,12,14,16,18,20,22,24,26,28,30 11:1,3,5,7 …",
  ],
  ["19970902", "FREQ=DAILY;INTERVAL=10;COUNT=5", "1997-09:2,12,22 10:2,12"],
  ["19980101", "FREQ=YEARLY;UNTIL=20000131T140000Z;\r\n BYMONTH=1;BYDAY=SU,MO,TU,WE,TH,FR,SA", january],
  ["19980101", "FREQ=DAILY;UNTIL=20000131T140000Z;BYMONTH=1", january],
  ["19970902", "FREQ=WEEKLY;COUNT=10", "1997-09:2,9,16,23,30 10:7,14,21,28 11:4"],
  [
    "19970902",
    "FREQ=WEEKLY;UNTIL=19971224T000000Z",
    "1997-09:2,9,16,23,30 10:7,14,21,28 11:4,11,18,25 12:2,9,16,23",
  ],
  [
    "19970902",
    "FREQ=WEEKLY;INTERVAL=2;WKST=SU",
    "1997-09:2,16,30 10:14,28 11:11,25 12:9,23 1998-01:6,20 02:3,17 …",
  ],
  ["19970902", "FREQ=WEEKLY;UNTIL=19971007T000000Z;WKST=SU;BYDAY=TU,TH", fiveWeeks],
  ["19970902", "FREQ=WEEKLY;COUNT=10;WKST=SU;BYDAY=TU,TH", fiveWeeks],
  [
    "19970901",
    "FREQ=WEEKLY;INTERVAL=2;UNTIL=19971224T000000Z;WKST=SU;\r\n BYDAY=MO,WE,FR",
    "1997-09:1,3,5,15,17,19,29 10:1,3,13,15,17,27,29,31 11:10,12,14,24,26,28 12:8,10,12,22",
  ],
  ["19970902", "FREQ=WEEKLY;INTERVAL=2;COUNT=8;WKST=SU;BYDAY=TU,TH", "1997-09:2,4,16,18,30 10:2,14,16"],
  [
    "19970905",
    "FREQ=MONTHLY;COUNT=10;BYDAY=1FR",
    "1997-09:5 10:3 11:7 12:5 1998-01:2 02:6 03:6 04:3 05:1 06:5",
  ],
  ["19970905", "FREQ=MONTHLY;UNTIL=19971224T000000Z;BYDAY=1FR", "1997-09:5 10:3 11:7 12:5"],
  [
    "19970907",
    "FREQ=MONTHLY;INTERVAL=2;COUNT=10;BYDAY=1SU,-1SU",
    "1997-09:7,28 11:2,30 1998-01:4,25 03:1,29 05:3,31",
  ],
  ["19970922", "FREQ=MONTHLY;COUNT=6;BYDAY=-2MO", "1997-09:22 10:20 11:17 12:22 1998-01:19 02:16"],
  ["19970928", "FREQ=MONTHLY;BYMONTHDAY=-3", "1997-09:28 10:29 11:28 12:29 1998-01:29 02:26 …"],
  ["19970902", "FREQ=MONTHLY;COUNT=10;BYMONTHDAY=2,15", "1997-09:2,15 10:2,15 11:2,15 12:2,15 1998-01:2,15"],
  [
    "19970930",
    "FREQ=MONTHLY;COUNT=10;BYMONTHDAY=1,-1",
    "1997-09:30 10:1,31 11:1,30 12:1,31 1998-01:1,31 02:1",
  ],
  [
    "19970910",
    "FREQ=MONTHLY;INTERVAL=18;COUNT=10;BYMONTHDAY=10,11,12,\r\n 13,14,15",
    "1997-09:10-15 1999-03:10-13",
  ],
  [
    "19970902",
    "FREQ=MONTHLY;INTERVAL=2;BYDAY=TU",
    "1997-09:2,9,16,23,30 11:4,11,18,25 1998-01:6,13,20,27 03:3,10,17,24,31 …",
  ],
  [
    "19970610",
    "FREQ=YEARLY;COUNT=10;BYMONTH=6,7",
    "1997-06:10 07:10 1998-06:10 07:10 1999-06:10 07:10 2000-06:10 07:10 2001-06:10 07:10",
  ],
  [
    "19970310",
    "FREQ=YEARLY;INTERVAL=2;COUNT=10;BYMONTH=1,2,3",
    "1997-03:10 1999-01:10 02:10 03:10 2001-01:10 02:10 03:10 2003-01:10 02:10 03:10",
  ],
  [
    "19970101",
    "FREQ=YEARLY;INTERVAL=3;COUNT=10;BYYEARDAY=1,100,200",
    "1997-01:1 04:10 07:19 2000-01:1 04:9 07:18 2003-01:1 04:10 07:19 2006-01:1",
  ],
  ["19970519", "FREQ=YEARLY;BYDAY=20MO", "1997-05:19 1998-05:18 1999-05:17 …"],
  ["19970512", "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO", "1997-05:12 1998-05:11 1999-05:17 …"],
  ["19970313", "FREQ=YEARLY;BYMONTH=3;BYDAY=TH", "1997-03:13,20,27 1998-03:5,12,19,26 1999-03:4,11,18,25 …"],
  [
    "19970605",
    "FREQ=YEARLY;BYDAY=TH;BYMONTH=6,7,8",
    "1997-06:5,12,19,26 07:3,10,17,24,31 08:7,14,21,28 1998-06:4,11,18,25 07:2,9,16,23,30 08:6,13,20,27 1999-06:3,10,17,24 07:1,8,15,22,29 08:5,12,19,26 …",
  ],
  [
    "19970902",
    `FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13\r\nEXDATE;TZID=${timeZone}:19970902T090000`,
    "1998-02:13 03:13 11:13 1999-08:13 2000-10:13 …",
  ],
  [
    "19970913",
    "FREQ=MONTHLY;BYDAY=SA;BYMONTHDAY=7,8,9,10,11,12,13",
    "1997-09:13 10:11 11:8 12:13 1998-01:10 02:7 03:7 04:11 05:9 06:13 …",
  ],
  [
    "19961105",
    "FREQ=YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;\r\n BYMONTHDAY=2,3,4,5,6,7,8",
    "1996-11:5 2000-11:7 2004-11:2 …",
  ],
  ["19970904", "FREQ=MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3", "1997-09:4 10:7 11:6"],
  [
    "19970929",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2",
    "1997-09:29 10:30 11:27 12:30 1998-01:29 02:26 03:30 …",
  ],
  ["19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "1997-08:5,10,19,24"],
  ["19970805", "FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "1997-08:5,17,19,31"],
  ["20070115", "FREQ=MONTHLY;BYMONTHDAY=15,30;COUNT=5", "2007-01:15,30 02:15 03:15,30"],
])("from %s, %j", (start, rule, dates) => {
  const expected = datesIn(dates);
  expect(occurrences(start, `RRULE:${rule}`, expected.length + (dates.endsWith("…") ? 0 : 1))).toEqual(
    expected,
  );
});

test.each([
  // The RFC lists 15:00 for the first, but that is 19:00 UTC, after its UNTIL. The second ends at the 17:00 that it means.
  ["FREQ=HOURLY;INTERVAL=3;UNTIL=19970902T170000Z", "09:00 12:00"],
  ["FREQ=HOURLY;INTERVAL=3;UNTIL=19970902T210000Z", "09:00 12:00 15:00"],
  ["FREQ=MINUTELY;INTERVAL=15;COUNT=6", "09:00 09:15 09:30 09:45 10:00 10:15"],
  ["FREQ=MINUTELY;INTERVAL=90;COUNT=4", "09:00 10:30 12:00 13:30"],
])("within a day, %s", (rule, times) => {
  expect(occurrences("19970902", `RRULE:${rule}`, 10)).toEqual(
    times.split(" ").map((time) => `1997-09-02T${time}`),
  );
});

test.each([
  "FREQ=DAILY;BYHOUR=9,10,11,12,13,14,15,16;BYMINUTE=0,20,40",
  "FREQ=MINUTELY;INTERVAL=20;BYHOUR=9,10,11,12,13,14,15,16",
])("every 20 minutes from 09:00 to 16:40, %s", (rule) => {
  const expected = Array.from({ length: 48 }, (_, index) =>
    new Date(Date.parse("1997-09-02T09:00Z") + Math.floor(index / 24) * dayMs + (index % 24) * 1_200_000)
      .toISOString()
      .slice(0, 16),
  );
  expect(occurrences("19970902", `RRULE:${rule}`, 48)).toEqual(expected);
});
