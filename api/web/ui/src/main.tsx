import { type JSX, render } from "preact";
import { Explorer } from "./explorer/Explorer";
import { Reference } from "./reference/Reference";
import { view } from "./shell/address";
import { Header } from "./shell/Header";
import { Workspace } from "./workspace/Workspace";
import "./styles/index.css";

const views = { sql: Workspace, explore: Explorer, docs: Reference };

function App(): JSX.Element {
  const View = views[view.value];
  return (
    <>
      <Header />
      <View />
    </>
  );
}

render(<App />, document.body);
