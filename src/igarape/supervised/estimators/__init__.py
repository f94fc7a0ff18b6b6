"""The two estimators that scikit-learn lacks. Stored models hold them, so they import little."""
