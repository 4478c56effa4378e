"""Maps whose prototypes lie on a smooth manifold: GTM, ToPoE, HaToM and IKToM."""
