import { Link } from "react-router";

const NEIGHBOURS = 2;

/** Links to the first page, the last, and those around the current one. */
export function PageNumbers({ current, last }: { current: number; last: number }) {
  const shown = Array.from({ length: last }, (_, index) => index + 1).filter(
    (page) => page === 1 || page === last || Math.abs(page - current) <= NEIGHBOURS,
  );
  return (
    <nav aria-label="Pages" className="tabs pages">
      {shown.map((page) => (
        <span key={page}>
          {page > 1 && !shown.includes(page - 1) && "… "}
          <Link to={`?page=${page}`} aria-current={page === current && "page"}>
            {page}
          </Link>
        </span>
      ))}
    </nav>
  );
}
