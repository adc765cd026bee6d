import type { ReactNode } from "react";

/** It stops before the punctuation of the sentence around it. */
const webAddress = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?)\]'])/;

/** A user's text, in which only web addresses are anything more. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return (
    <p className="wrap-anywhere whitespace-pre-wrap">
      {text.split(webAddress).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <a key={index} href={part} target="_blank" rel="noreferrer" className="link">
            {part}
          </a>
        ),
      )}
    </p>
  );
}
