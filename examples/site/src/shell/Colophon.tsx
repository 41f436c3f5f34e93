import { Link } from "react-router";
import { useSite } from "./site";

export function Colophon() {
  const { name, pages } = useSite();
  return (
    <footer className="colophon">
      <strong>{name}</strong>
      <nav aria-label="About this site" className="row">
        {pages.map(({ path, title }) => (
          <Link key={path} to={path}>
            {title}
          </Link>
        ))}
        <a href="/feed.xml">Atom feed</a>
      </nav>
    </footer>
  );
}
