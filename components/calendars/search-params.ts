import { parseAsText } from "@/components/ui/filters/search-params";

export const calendarsParams = { name: parseAsText };
