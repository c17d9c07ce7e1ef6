"""One reader for each way that a corpus can lie on disk. All of them fill a `Listing`."""
