<?xml version="1.0" encoding="utf-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for number in 1..=parts %}
<sitemap><loc>{{ origin }}/sitemap-{{ number }}.xml</loc></sitemap>
{%- endfor %}
</sitemapindex>
