# Embeds the report's page sources in the library.
