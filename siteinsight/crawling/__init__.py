"""What the Scrapy components of one crawl share: its state, its policy and its way of fetching."""
