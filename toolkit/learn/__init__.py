"""The lessons: their tools, experiments, checks and recordings."""

LESSON_IDS = (
    "parts",
    "be_the_model",
    "loop",
    "with_and_without",
    "descriptions",
    "parameters",
    "several_calls",
    "chain",
    "trouble",
    "injection",
    "protocols",
    "bias",
    "your_own",
)
