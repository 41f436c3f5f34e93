<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- if has_front_page %}
<url><loc>{{ origin }}/</loc></url>
{%- endif %}
{%- for part in parts %}{% for (path, changed_at) in part.iter() %}
<url><loc>{{ origin }}{{ path }}</loc><lastmod>{{ Self::time(changed_at) }}</lastmod></url>
{%- endfor %}{% endfor %}
</urlset>
