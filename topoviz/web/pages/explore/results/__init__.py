"""Understanding a result and handing it over: the Groups, Columns and Rows tabs, exports and saved models."""
