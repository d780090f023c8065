# Run with `fairstudy run` and this file's name. Every key: config/README.md in fairstudy.
study: "people"  # results go to a folder of this name, under results/
seeds: 1  # shuffles of 5-fold cross-validation; a large table needs few

datasets:
  "people":
    file: "people.csv"
    label: "succeeded"
    favourable: "yes"

    # Each group is compared with the reference (null: the largest group). To name or merge
    # codes, add `groups: {Name: [1, 2]}` and `others: Other`; for a number, `cut: 40`.
    sensitive:
      "sex":
        reference: "Male"

    # Every other column is a feature. Drop any that is known only after the outcome.
    drop: []
    # These are read as amounts, and cut into quartiles. List under `codes` any that are really
    # categories: ["years", "test"]
    codes: []
    person: null  # a column that keeps one person's rows in one fold

    # split: {column: applied_on, since: 2024-01-01}  # default: 30% drawn for the test part
    # filters: [{column: age, min: 18}]
grid: {encodings: [integer], samplers: [without-resampling], learners: [DT]}
