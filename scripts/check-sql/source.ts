import { relative } from "node:path";
import ts from "typescript";

/** An exported function that takes a `Session` or a `Database`, or gives SQL. */
export interface QueryFunction {
  file: string;
  name: string;
  place: string;
  parameters: ts.Type[];
}

export interface Source {
  functions: QueryFunction[];
  /** The row type of each call of `query` or `one`, by its place. */
  rowTypes: Map<string, ts.Type>;
  /** Each `sql` template's text, in the pieces between its values. */
  templates: { place: string; pieces: string[] }[];
}

export function placeOf(file: string, line: number): string {
  return `${relative(".", file)}:${line}`;
}

function placeOfNode(node: ts.Node): string {
  const file = node.getSourceFile();
  return placeOf(file.fileName, file.getLineAndCharacterOfPosition(node.getStart()).line + 1);
}

function isSession(type: ts.Type): boolean {
  return ["Session", "Database"].includes(type.getSymbol()?.name ?? "");
}

function piecesOf(template: ts.TemplateLiteral): string[] {
  if (ts.isNoSubstitutionTemplateLiteral(template)) return [template.text];
  return [template.head.text, ...template.templateSpans.map(({ literal }) => literal.text)];
}

export function readSource(program: ts.Program): Source {
  const checker = program.getTypeChecker();
  const source: Source = { functions: [], rowTypes: new Map(), templates: [] };

  function visit(node: ts.Node): void {
    if (ts.isTaggedTemplateExpression(node) && node.tag.getText() === "sql") {
      source.templates.push({ place: placeOfNode(node), pieces: piecesOf(node.template) });
    }
    if (ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)) {
      const { name, expression: owner } = node.expression;
      if (["query", "one"].includes(name.text) && isSession(checker.getTypeAtLocation(owner))) {
        const result = checker.getAwaitedType(checker.getTypeAtLocation(node))!;
        source.rowTypes.set(placeOfNode(name), name.text === "one" ? result : result.getNumberIndexType()!);
      }
    }
    node.forEachChild(visit);
  }

  for (const file of program.getRootFileNames()) {
    const parsed = program.getSourceFile(file)!;
    visit(parsed);
    for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(parsed)!)) {
      const [signature] = checker.getTypeOfSymbol(exported).getCallSignatures();
      const parameters = signature?.parameters.map((parameter) => checker.getTypeOfSymbol(parameter)) ?? [];
      const returned = signature?.getReturnType();
      const givesSql = returned && /^SQL(<unknown>)?(\[\])?$/.test(checker.typeToString(returned));
      if (!givesSql && !parameters.some(isSession)) continue;
      source.functions.push({
        file,
        name: exported.name,
        place: placeOfNode(exported.valueDeclaration!),
        parameters,
      });
    }
  }
  return source;
}
