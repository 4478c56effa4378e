"""Maps whose prototypes lie on a smooth sheet: GTM, ToPoE, HaToM and IKToM."""
