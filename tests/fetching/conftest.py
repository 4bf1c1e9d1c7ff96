from tests.datasets import dataset
from tests.servers import s3_url

__all__ = ["dataset", "s3_url"]
