import type { ComponentChild, JSX } from "preact";
import { useContext } from "preact/hooks";
import { Index, linkTo } from "./links";
import { type Content, objectKind, type Operation, type RestArticle, type Schema } from "./openapi";

const nameOf = (reference: string): string => reference.split("/").at(-1)!;

const either = (choices: ComponentChild[]): ComponentChild[] => choices.map((choice, index) => [index > 0 && " or ", choice]);

/** Null goes unsaid, since it means the same as leaving a member out. */
function typeOf(schema: Schema): ComponentChild {
  if (schema.$ref) return <a href={linkTo({ type: objectKind, name: nameOf(schema.$ref) })}>{nameOf(schema.$ref)}</a>;
  if (schema.oneOf) return either(schema.oneOf.filter(({ type }) => type !== "null").map(typeOf));
  if (schema.enum) return either(schema.enum.filter((value) => value !== null).map((value) => <code>{value}</code>));
  if (schema.items) return ["list of ", typeOf(schema.items)];
  if (typeof schema.additionalProperties === "object") return ["map of ", typeOf(schema.additionalProperties)];
  return either([schema.type ?? "any"].flat().filter((type) => type !== "null"));
}

function limitsOf({ default: usual, minimum, maximum, examples }: Schema): string {
  const limits = { Default: usual, "At least": minimum, "At most": maximum, Example: examples?.[0] };
  return Object.entries(limits)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${JSON.stringify(value)}.`))
    .join(" ");
}

function Members({ schema: { properties = {}, required = [] } }: { schema: Schema }): JSX.Element {
  return (
    <table class="members">
      <thead>
        <tr>
          <th>Name</th>
          <th>Type</th>
          <th>Meaning</th>
        </tr>
      </thead>
      <tbody>
        {Object.entries(properties).map(([name, member]) => (
          <tr key={name}>
            <td>
              <code>{name}</code>
              {required.includes(name) && <small>required</small>}
            </td>
            <td>{typeOf(member)}</td>
            <td>
              {member.description?.split("`").map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}{" "}
              <small>{limitsOf(member)}</small>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Body({ content = {}, isSpelledOut }: { content?: Content; isSpelledOut: boolean }): JSX.Element {
  const index = useContext(Index);
  const [object] = Object.values(content).flatMap(({ schema }) =>
    (schema.$ref ? (index.get(nameOf(schema.$ref)) ?? []) : []).filter(({ type }) => type === objectKind),
  ) as RestArticle[];
  return (
    <>
      <ul>
        {Object.entries(content).map(([mediaType, { schema }]) => (
          <li key={mediaType}>
            <code>{mediaType}</code> {mediaType.endsWith("json") && schema.type !== "string" && typeOf(schema)}
          </li>
        ))}
      </ul>
      {isSpelledOut && object?.schema && <Members schema={object.schema} />}
    </>
  );
}

function Call({ operation: { summary, parameters = [], requestBody, responses } }: { operation: Operation }): JSX.Element {
  const properties = Object.fromEntries(
    parameters.map((given) => [given.name, { ...given.schema, description: `${given.description} In the ${given.in}.` }]),
  );
  return (
    <>
      <p>{summary}.</p>
      {parameters.length > 0 && [
        <h2>Parameters</h2>,
        <Members schema={{ properties, required: parameters.filter((given) => given.required).map(({ name }) => name) }} />,
      ]}
      {requestBody && [<h2>Request</h2>, <Body content={requestBody.content} isSpelledOut />]}
      {Object.entries(responses).map(([status, { description, content }]) => [
        <h2>{status === "default" ? description : `${status} ${description}`}</h2>,
        <Body content={content} isSpelledOut={status === "200"} />,
      ])}
    </>
  );
}

export function RestPage({ article: { type, name, operation, schema } }: { article: RestArticle }): JSX.Element {
  return (
    <>
      <p class="kind">{type}</p>
      <h1>{name}</h1>
      {operation && <Call operation={operation} />}
      {schema && <Members schema={schema} />}
    </>
  );
}
