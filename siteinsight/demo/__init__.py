"""The sample site: a fictional pottery, with a few faults planted for the report to find."""

from siteinsight.demo.server import serve_sample_site

__all__ = ["serve_sample_site"]
