redis: {enabled: false}
