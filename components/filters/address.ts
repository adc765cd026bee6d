import {
  createLoader,
  createParser,
  type inferParserType,
  type ParserMap,
  type SearchParams,
} from "nuqs/server";

// A mistyped address gives the default view, never an error page.

export const parseAsPage = createParser({
  parse: (text) => (/^[1-9]\d{0,8}$/.test(text) ? Number(text) : null),
  serialize: String,
}).withDefault(1);

export const parseAsText = createParser({
  parse: (text) => [...text.replace(/\p{Cc}/gu, " ").trim()].slice(0, 200).join("") || null,
  serialize: String,
});

type Given<Values> = { [Key in keyof Values]?: NonNullable<Values[Key]> };

/** The address says "not set" with null, and the engine by leaving the field out. */
export function given<Values extends object>(values: Values): Given<Values> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null)) as Given<Values>;
}

export interface AddressProps {
  searchParams: Promise<SearchParams>;
}

/** What `useQueryStates` reads in the browser, for a page on the server. */
export async function readAddress<Params extends ParserMap>(
  params: Params,
  { searchParams }: AddressProps,
): Promise<Given<inferParserType<Params>>> {
  return given((await createLoader(params)(searchParams)) as inferParserType<Params>);
}
