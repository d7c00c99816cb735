"""Our agents as Kaggle's, and Kaggle's agents as our players."""
