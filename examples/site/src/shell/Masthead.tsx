import { Link, NavLink, useLocation } from "react-router";
import { SearchBox } from "../search/SearchBox";
import { AccountButtons, AccountMenu } from "../session/AccountMenu";
import { Notices } from "./Notices";
import { useSite } from "./site";

export function Masthead() {
  const { name, logoUrl, menu } = useSite();
  const location = useLocation();
  return (
    <header className="masthead">
      <Link
        to={{ pathname: location.pathname, search: location.search, hash: "content" }}
        state={location.state as unknown}
        className="skip button"
      >
        Skip to the content
      </Link>
      <div className="bar">
        <Link to="/" className="brand">
          <img src={logoUrl ?? "/logo.svg"} alt="" /> <span>{name}</span>
        </Link>
        <SearchBox />
        <AccountButtons />
      </div>
      <div className="navigation">
        <nav aria-label="Sections" className="tabs">
          <NavLink to="/">Latest</NavLink>
          <NavLink to="/trending">Trending</NavLink>
          <NavLink to="/archive">Archive</NavLink>
          {/* The server may know an address that this script does not, such as an old blog's. */}
          {menu.map(({ label, url }, index) => (
            <a key={index} href={url} aria-current={url === location.pathname && "page"}>
              {label}
            </a>
          ))}
        </nav>
        <AccountMenu />
      </div>
      <Notices />
    </header>
  );
}
