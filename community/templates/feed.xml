<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ site.language }}">
<id>{{ origin }}{{ feed_path }}</id>
<title>{% if let Some(title) = title %}{{ title }} · {% endif %}{{ site.name }}</title>
{%- if let Some(description) = site.description %}
<subtitle>{{ description }}</subtitle>
{%- endif %}
<updated>{{ updated }}</updated>
<link rel="self" type="application/atom+xml" href="{{ origin }}{{ feed_path }}"/>
<link rel="alternate" type="text/html" href="{{ origin }}{{ path }}"/>
{%- for (entry, html) in entries %}
<entry>
{#- An id outlasts a new slug, so that no reader shows the article twice. #}
<id>tag:{{ host }},2026:Article:{{ entry.article.id }}</id>
<title>{{ entry.article.title }}</title>
<link rel="alternate" type="text/html" href="{{ origin }}{{ entry.path() }}"/>
<published>{{ entry.published() }}</published>
<updated>{{ entry.updated() }}</updated>
<author><name>{{ entry.author.name }}</name><uri>{{ origin }}{{ entry.author_path() }}</uri></author>
{%- for name in entry.article.tags %}
<category term="{{ name }}"/>
{%- endfor %}
<summary>{{ entry.article.excerpt }}</summary>
<content type="html">{{ html }}</content>
</entry>
{%- endfor %}
</feed>
