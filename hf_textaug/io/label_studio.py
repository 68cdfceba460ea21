"""Label Studio's tasks: their labels as columns, and the tasks again as it exports them."""

from typing import Any

Record = dict[str, Any]


def _choices(task: Record) -> dict[str, list[Any]]:
    """For each control, what the first annotator who did not skip the task chose."""
    found = {}
    match task:
        case {"data": dict(), "annotations": list(annotations)}:
            done = (each for each in annotations if isinstance(each, dict) and not each.get("was_cancelled"))
            for result in next(done, {}).get("result") or ():
                match result:
                    case {"value": {"choices": list(choices)} as value} if "start" not in value:
                        found[result.get("from_name") or "label"] = choices
    return found


def with_choices(records: list[Record]) -> list[Record]:
    """Each control is a column, and the only one is called `label`. It holds lists if any task has several choices."""
    chosen = list(map(_choices, records))
    controls = {name for own in chosen for name in own}
    for control in sorted(controls):
        several = any(len(own.get(control, ())) > 1 for own in chosen)
        for record, own in zip(records, chosen, strict=True):
            if choices := own.get(control):
                record.setdefault(
                    control if len(controls) > 1 else "label", choices if several else choices[0]
                )
    # In the minimal export, one choice is a string and several are an object.
    minimal = [record for record in records if "annotation_id" in record or "annotator" in record]
    for name in {key for record in minimal for key, value in record.items() if _is_several(value)}:
        for record in minimal:
            if value := record.get(name):
                record[name] = value["choices"] if _is_several(value) else [value]
    return records


def _is_several(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"choices"}


def as_exported(record: Record) -> Record:
    """A column gives all its objects the same keys, but each of a task's results has only its own."""

    def restored(value: Any, in_result: bool) -> Any:
        if isinstance(value, list):
            return [restored(item, in_result) for item in value]
        if not isinstance(value, dict):
            return value
        kept = {key: inner for key, inner in value.items() if inner is not None or not in_result}
        return {key: restored(inner, in_result or key == "result") for key, inner in kept.items()}

    task = restored(record, False)
    chosen = _choices(task)
    lifted = {*chosen, "label"} if chosen or task.get("label") is None else ()
    return {key: value for key, value in task.items() if key not in lifted}
