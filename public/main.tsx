import { render } from "preact";
import { App } from "./app.tsx";
import { followWorld } from "./data/live.ts";

followWorld();
render(<App />, document.getElementById("app") as HTMLElement);
