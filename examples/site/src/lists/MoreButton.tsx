import { Alert } from "../forms/Alert";
import { usePaging, type Paging } from "./usePaging";

export function MoreButton(props: Paging & { children: string }) {
  const { loadPage, failure } = usePaging(props);
  return (
    <div className="row">
      <button className="quiet" aria-disabled={props.isLoading} onClick={loadPage}>
        {props.children}
      </button>
      <Alert>{failure}</Alert>
    </div>
  );
}
