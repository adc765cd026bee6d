import { parseAsDate, parseAsPage } from "@/components/ui/filters/search-params";

export const scheduleParams = { day: parseAsDate, page: parseAsPage };
