import { createRoot } from "react-dom/client";
import { Session } from "./Session";

createRoot(document.getElementById("root") as HTMLElement).render(<Session />);
