"""Everything that uses Kaggle's formats: its engine, its episodes, its agents and its submissions."""
