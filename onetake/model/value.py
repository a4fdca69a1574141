from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """An immutable value.

    Values are stored in the ledger and in Temporal history, so a field added to a released value
    needs a default.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
