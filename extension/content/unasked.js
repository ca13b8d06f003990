// Runs on the sites that the user has chosen to have annotated always.

obey({ annotate: true, unasked: true });
