<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for page in pages if page.private is not defined %}
  <url><loc>{{ origin }}{{ page.path }}</loc></url>
{% endfor %}
</urlset>
